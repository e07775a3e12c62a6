"""Machine numbers that look like personal ones. A label such as "token:" still outranks these."""

import re

from ...languages.english.cues import COUNTERS
from ...languages.english.names import is_given_name, is_ordinary_word
from ...text.placeholders import ENDING
from ...text.spans import TYPES
from .code import is_in_code
from .rule import END, HARMLESS, SIGN_OF_A_LOGIN, START, UNIT, Rank, Rule

_LIMITS_OF_INTEGERS = "|".join(str(2**bits - less) for bits in (31, 32, 53, 63, 64) for less in (0, 1))


def _names_nobody(variables: str) -> bool:
    """Somewhere, nearly every three letters are a given name, so only longer variables count."""
    return not any(is_given_name(word) and not is_ordinary_word(word) for word in re.findall("[a-z]{4,}", variables))


RULES = (
    Rule(
        HARMLESS,
        Rank.PLACEHOLDER,
        rf"\[(?:{'|'.join(TYPES)}|LITERAL)_(?:\d{{1,3}}|(?!\d{{16}})[0-9a-f]{{16}}){ENDING}\]",
        example="Dear «[NAME_1]»",
        signs=(r"\[[a-z_]{2,12}_[0a-f]",),
    ),
    # The host after a password, which would read as an e-mail address
    Rule(
        HARMLESS,
        Rank.SECRET,
        r"://[^\s/:@]{0,64}:(?!\d{2,5}[/?#])[^\s/][^\s\"'<>]{0,127}(?P<value>@[A-Za-z][\w.-]{0,200})",
        example="mysql://root:p4ss«@db.example.com»",
        signs=(SIGN_OF_A_LOGIN,),
        reach=200,
        needs_digit=False,
    ),
    Rule(HARMLESS, Rank.HARMLESS, rf"{START}NaN{END}", example="the mean is «NaN»", words="nan", needs_digit=False),
    # UUIDs
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        rf"(?i){START}[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}{END}",
        example="«41111111-1111-4111-8111-111111111111»",
        signs=(r"-[0a-f]{4}-[0a-f]{4}-[0a-f]{4}-",),
        reach=14,
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?i)(?:(?<=\bv)|(?<!\bv)\.?[\s:=\"'-]{1,4})(?P<value>\d{1,5}(?:\.\d{1,6}){1,12})",
        example="version «3.2.1.0»",
        labels="v, version, versión, versione, versie, versão, ver, release, build, firmware, kernel, section, oid",
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?:[A-Za-z]{2}==|(?:Chrome|Safari|Firefox|Edg|OPR)/)(?P<value>\d{1,5}(?:\.\d{1,6}){1,5})",
        example="pkg==«1.2.3.4»",
        cues=("==0", "/0.0", "/00.0", "/000.0"),
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        rf"(?i)\d{{0,3}}[\s:=\"']{{1,4}}(?P<value>[0-9a-f]{{7,128}}){END}",
        example="commit «9fceb02d0ae5»",
        labels="commit, sha, md, checksum, digest",
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        rf"(?i){START}(?:0x[0-9a-f]{{1,16}}|127\.0\.0\.1|0\.0\.0\.0|255\.255\.\d{{1,3}}\.\d{{1,3}}){END}",
        example="at «0x7ffe4a20»",
        cues=("0x", "0.0.0.0", "000.000."),
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        rf"{START}(?<![\d+)][ .-])(?P<value>[1-9]\d{{5,11}}) {UNIT}",
        example="«3035550147» rows",
        cues=("000000 ",),
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"\b(?:PEP|RFC|ISO|IEEE|CVE|bpo|gh)[ *-]{1,3}\d[\d-]{0,12}",
        example="«RFC 5322»",
        words="pep, rfc, iso, ieee, cve, bpo, gh",
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?i)(?:_[a-z]{1,12})?[\"']? ?[=:] ?(?P<value>\d{1,20})(?![\w.-]| \d)",
        example="size=«4111111111111111»",
        labels=",".join(COUNTERS),
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?i)[\"']?[ =:]{1,3}(?P<value>\d{2,5})(?![\w-]|[. ]\d)",
        example="on port «52211»",
        labels="port, pid, line",
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?:://|@)[A-Za-z][\w.-]{0,200}(?P<value>:\d{2,5})(?=[/\s\"']|$)",
        example="mongodb://db1«:27017»/stock",
        signs=(r":00(?<=[a-z0]:00)0{0,3}(?![0:])",),
        reach=120,
    ),
    # A package in a scope, and a picture for sharp screens
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?<![\w@/.])@[a-z][a-z\d-]{1,40}/[a-z][\w.-]{0,60}|@[23]x\.(?:png|jpe?g|webp)",
        example="npm install «@babel/core»",
        signs=(r"@[a-z0-]{2,41}/[a-z]", r"@0x\."),
        reach=64,
        needs_digit=False,
    ),
    # A package with its version, and Java's way to print an object
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?<![\w.@/-])(?:@?[a-z][a-z\d./_-]{1,60}@(?:[~^]?\d{1,4}(?:\.[\dx]{1,4}){1,2}|v\d{1,3}(?:\.\d{1,4}){0,2}|latest)"
        r"|(?:[a-z]{2,20}\.){1,10}[A-Z][\w$]{1,60}@[0-9a-f]{6,8})(?!\w|\.\w)",
        example="npm install «lodash@4.17.21»",
        signs=("@(?:[~^v]?0|[a-f][0a-f]{5}|latest)",),
        reach=200,
        needs_digit=False,
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?<![\w@])@[A-Za-z]\w{1,60}+(?:[.-]\w{1,60}+){0,6}+",
        example="class A {\n    «@Autowired»\n    private Repo repo;",
        cues=("@",),
        reach=64,
        fits=is_in_code,
        needs_digit=False,
    ),
    # The version in a package's file name, and a private network without a host
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?<=[a-z\d]_)\d{1,4}(?:\.\d{1,4}){3}(?=[+~-][\w.+~-]{1,30}\.(?:deb|rpm))"
        r"|(?<![\d.])(?:10\.\d{1,3}|192\.168|172\.[123]\d|169\.254)\.\d{1,3}\.0/(?:8|1\d|2[0-4])(?!\d)",
        example="route «10.0.1.0/24» here",
        signs=(r"\.0{1,4}\.0{1,4}\.0{1,4}[/+~-]",),
        reach=48,
    ),
    # The postal address in a licence's notice
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?:Software[\s*#/;%-]{1,12}Foundation,(?:[\s*#/;%-]{1,12}Inc\.,?)?|Please contact Oracle,)[\s*#/;%-]{1,12}"
        r"(?P<value>\d{2,3} [^@]{10,90}?\b(?:MA|CA)\s[\s*#/;%-]{0,12}\d{5}(?:-\d{4})?)",
        example="the Free Software Foundation, Inc., «51 Franklin St, Fifth Floor, Boston, MA 02110-1301» USA",
        words="foundation, please contact oracle",
        reach=150,
    ),
    # A fraction or a measurement with many decimals
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?<![\w.+])\d\.\d{4,30}(?:e[+-]?\d{1,3})?(?![\w-]|\.\d)",
        example="a loss of «0.4539182706»",
        cues=("0.0000",),
    ),
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"""(?<= d=["'])[Mm][\d\s,.MmLlHhVvCcSsQqTtAaZze-]{8,}+""",
        example='<path d="«M12.5 204.118 340.7721 88.306Z»"/>',
        cues=(' d="m', " d='m"),
    ),
    # The variables into which a line of code unpacks a value
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        r"(?m)^[ \t]{0,40}(?P<value>[a-z_]{1,30}(?:, \*?[a-z_]{1,30}){1,6}) = [\w.]{1,60}[(\[]",
        example="«head, sep, tail» = line.partition(':')",
        cues=(" = ",),
        reach=160,
        check=_names_nobody,
        needs_digit=False,
    ),
    # The numbers of books, papers and Windows updates, and the limits of integers
    Rule(
        HARMLESS,
        Rank.HARMLESS,
        rf"{START}(?:(?i:is[bs]n)(?:-1[03])?:? ?\d[\d -]{{6,15}}[\dX]|97[89](?:-\d{{1,7}}){{3}}-\d"
        rf"|10\.\d{{4,5}}/[\w.()/:-]{{3,80}}\w|(?i:pmid):? ?\d{{6,9}}|KB\d{{6,7}}|{_LIMITS_OF_INTEGERS}){END}",
        example="see «ISBN 0-306-40615-2»",
        digits=6,
        reach=20,
    ),
)
