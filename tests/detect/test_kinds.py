"""Whole kinds of values that only the rules find, each beside its near misses."""

import json
import re

import pytest

from reticent import Span
from reticent.detect.finder import _refined
from reticent.detect.rules.providers import FORMATS_FILE

from .marked import check, found_by_rules

PHRASE = "ripple canyon velvet orbit napkin tunnel maple shrimp ladder fossil humble crater"
NUMBERED = "\n".join(f"{number}. {word}" for number, word in enumerate(PHRASE.split(), 1))
CASES = {
    "recovery-phrase": f"I wrote down «SECRET|{PHRASE}», is it safe?",
    "recovery-phrase-after-its-label": f"seed phrase «SECRET|{PHRASE}»",
    "recovery-phrase-numbered": f"1. «SECRET|{NUMBERED[3:]}»",
    "recovery-phrase-in-spanish": "«SECRET|ábaco zorro luna nube tigre limón barco fuego perla cine hielo gato»",
    "not-a-recovery-phrase": "abandon ability able about above absent absorb abstract absurd abuse access accident",
    "providers-token": "(«SECRET|dapi0f3a9c1b7e5d42a68b90c1d2e3f4a5b6»), «SECRET|SK0f3a9c1b7e5d42a68b90c1d2e3f4a5b6».",
    "kubernetes": "- name: STRIPE_API_KEY\n  value: «SECRET|marigoldtrain»\n- name: MODE\n  value: fast",
    "name-and-value": '[{"Name": "DB_PASSWORD", "Type": "String", "Value": "«SECRET|amber»"}]',
    "xml-attributes": '<add key="SmtpPassword" value="«SECRET|walnut»"/><input type="password" value="«SECRET|elm»">',
    "xml-elements": "<name>db.password</name>\n<value>«SECRET|walnut»</value>",
    "call": "define('DB_PASSWORD', '«SECRET|walnut»'); form.get('password', ''); pick('user', 'password')",
    "subscript": 'os.environ["DB_PASSWORD"] = "«SECRET|walnut»"',
    "dockerfile": "ENV DB_PASSWORD «SECRET|walnut»\nENV MODE fast",
    "env-file": "DB_PASSWORD=«SECRET|my_secret_password»\nUSE_PASSWORD=1",
    "cookies": "Cookie: theme=darkblue; sessionid=«SECRET|9k2mfv7q»; _x=«SECRET|0c1hd83jt5ru6bn4al»",
    "signed-link": "https://a.example.org/b?sv=2024-05&sig=«SECRET|Zx8k0c1hd83jt5ru=»&page=introduction",
    "connection-string": "Server=db;User Id=sa;Password=«SECRET|tiger»;Encrypt=true",
    "link-with-a-port": "see http://localhost:8080/users/a@b and postgres://${USER}:${PASS}@db/app",
    "link-with-blanks": "https://username:password@host.com:80/path",
    "go-dsn": "root:«SECRET|tiger»@tcp(db:3306)/shop",
    "commands": "PGPASSWORD=«SECRET|tiger» psql -p 5432; mysql -h db -p'«SECRET|two words»' shop; mysql -p shop",
    "not-a-command": "docker run -p 8080:80 app; pass --password PASSWORD or the --token option; mkdir -p out",
    "psql-table": " id | last_name | password\n----+-----------+---------\n  1 | «NAME|zhang»     | «SECRET|plum»\n",
    "mysql-table": "+---+---+\n| ssn | note |\n+---+---+\n| «SSN|512447083» | ok |\n+---+---+",
    "aligned-table": "USERNAME   PASSWORD   ROLE\n«HANDLE|tokafor»    «SECRET|plumtree»   dev\n",
    "form-as-a-table": "| Field | Value |\n|---|---|\n| Password | «SECRET|plumtree» |\n| Colour | red |",
    "table-of-things": "| Name | Version |\n|---|---|\n| left-pad | 1.3 |\n| Widget | 2 |",
    "sql-insert": "INSERT INTO t (id, last_name, at, password) VALUES (1, '«NAME|O''Neil»', f(1, 2), '«SECRET|a,b)c»'),"
    "\n(2, NULL, 0, '«SECRET|plum»');",
    "sql-dump": "CREATE TABLE `t` (`id` int(11), `ssn` text);\nINSERT INTO `t` VALUES (1,'«SSN|512447083»');",
    "sql-copy": "COPY public.t (id, password) FROM stdin;\n1\t«SECRET|plum»\n\\.",
    "sql-parameters": "INSERT INTO t (email, password) VALUES ($1, $2); UPDATE t SET password = $1, token = :token",
    "card-details": "Card «CREDIT_CARD|4242 4242 4242 4242» exp «CREDIT_CARD|09/27», CVV2 «SECRET|719»",
    "card-details-unlabelled": "«CREDIT_CARD|4242424242424242»|«CREDIT_CARD|09/2027»|«SECRET|719»",
    "not-a-cards-expiry": "The offer expires 09/27.",
    "bookings": "booking ref «ID|QX7K2P», PNR: «ID|XKWZQB», order #«ID|4471», order «ID|A-1029384»",
    "not-bookings": "In order to order 10000 units see Executive Order 13769. BOOKING IS CLOSED. Booking: CANCEL",
    "devices": "IMEI «ID|35 209900 176148 1», S/N: «ID|C02XK1ZLJGH5», at «ID|00:1b:44:11:3a:b7», ff:ff:ff:ff:ff:ff",
    "plates": "plate «ID|7ABC123», Kennzeichen «ID|K-AB 1234», kenteken «ID|12-ABC-3», a plate 12 cm wide",
    "coordinates": 'at «ADDRESS|37.774912, -122.419416» or {"lat": «ADDRESS|52.5200», "lng": «ADDRESS|13.4050»}',
    "not-coordinates": "[0.123456, 0.654321], scale(12.345678, 45.678912), 31.41592, 27.18281, 14.14213",
    "spoken": "It's «PHONE|five five five, oh one double nine eight». My PIN is «SECRET|four seven one one».",
    "spoken-ssn": "my social is «SSN|two one nine, oh nine, nine nine nine eight»",
    "not-spoken": "one two three four five six seven eight; twenty one, twenty two, twenty three, twenty four",
    "hl7": "MSH|^~\\&|LAB\nPID|1||«ID|77304»^^^GH^MR||«NAME|QUINN»^«NAME|MAY»||«DOB|19790611»|«SEX|F»\n"
    "NK1|1|«NAME|QUINN»^«NAME|ART»|SPO||«PHONE|9375550164»\nOBX|1|NM|2345-7^Glucose||98",
    "fhir-json": '{"resourceType": "Patient", "name": [{"use": "usual", "given": ["«NAME|Dawn»", "«NAME|Joy»"]}], '
    '"telecom": [{"system": "phone", "value": "«PHONE|5550147»"}], "code": {"text": "Fever", "value": "12"}}',
    "fhir-xml": '<Patient xmlns="http://hl7.org/fhir"><name><family value="«NAME|Winter»"/></name></Patient>',
    "file-names": "«NAME|kwame-boateng»-pip.docx, CV_«NAME|PriyaMenon».pdf, annual-report.pdf, mark-sheet.xlsx",
    "signatures": "Talk to you later\n«NAME|GT»\n\nThanks,\nHR\n\nCheers\nThat is all.\n\nRegards,\n«NAME|Cloud»",
    "unpacking": "user, sep, rest = auth.partition(':')",
    "comments": "# Author: «NAME|Mark Price»\n# TODO(«HANDLE|pmenon»): fix\n# TODO(later): no\n# Author: The Team",
    "speakers": "[00:01] «NAME|Hope Baker»: We left.\n«NAME|Will»: And then?\nMax: The top value\n«NAME|Will»: Oh, no",
    "speakers-roles": "Doctor: Who lives with you?\nBot: Say that again.\nDoctor: Do you smoke?\nBot: No, thanks.",
    "value-before-its-name": "- value: «SECRET|tiger»\n  name: DB_PASSWORD",
    "options": "dump --password=«SECRET|tiger» shop; Set-Cookie: remember_token=«SECRET|zzTopSecret»; Path=/",
    "expiry-in-words": "My card expires in «CREDIT_CARD|March 2027». The 3-digit code is «SECRET|552».",
    "geojson": '"coordinates": [«ADDRESS|-122.419416, 37.774912»]',
    "glued": "«SSN|372-41-9958»Department «PHONE|312-555-0147»Email «EMAIL|kim@example.com»Status",
    "label-with-an-aside": "Account (for wires): «ID|2955045388»",
    "national-number-before-its-label": "«ID|65 929 970 489» ist meine Steuer-ID, und 65 929 970 488 ist es nicht",
    "national-number-without-a-label": "We sold 111222333 of them, and 36574261809 more.",
    "annotations": "@Entity\npublic class A {\n  @Autowired\n  Repo repo;\n  void f(@PathVariable Long id) {}\n}",
    "doc-comments": "/**\n * @brief Reads @count bytes.\n * Ask «HANDLE|@kai_r88» first.\n */\nSET @total = 1;",
    "mentions": "«HANDLE|@JohnSmith»\nthanks, and «HANDLE|@sunshine» too",
    "variables": "f(password=db_password, token=tok);\nconst a = { firstName: form.first, password: hashed };",
    "assignments": 'username, sep, password = auth.partition(":")\nint SECRET = 0x00000010L;',
    "constants": "#define DEFAULT_PWD 0x02\n#define KEY_MGMT_PSK\t2\naddress = new Address6(host);",
    "public-document": "Our reference: RFC 2980",
    "more-annotations": "    @java.io.Serial\n    @ForceInline\n    int f(int a,\n// @ts-expect-error no",
    "arguments": "def connect(\n    host, user, password,\n    port, name, timeout,\n):",
    "machine-numbers": "0.4539182706 + 1234567890, rfc5280#section-4.2.1.9, ISBN 0-306-40615-2, 10.0.1.0/24",
    "cited-repository": "// see https://github.com/nodejs/undici/issues/1776\nhttps://docs.github.com/en/apps",
    "integrity-hash": '"integrity": "sha512-v2kDEe57lecTulaDIuNTPy3Ry4gLGJ6Z1O3vE1krgXZNrsQ+LFTGHVxVjcXPs17Lhb=="',
    "german": "Mein Passwort fürs WLAN lautet «SECRET|Sonnenblume». Geboren am «DOB|3. März 1981», "
    "«ADDRESS|Berliner Straße 3a», Kundennr. «ID|4471209», «AGE|34 Jahre alt». Das Passwort ist falsch.",
    "german-form": "Vorname: «NAME|Jürgen»\nStrasse: «ADDRESS|Am Hang 4»\n"
    "Kennwort: «SECRET|tiger»\nHandy: «PHONE|5550147»",
    "spanish": "Mi contraseña es «SECRET|girasol». Nací el «DOB|3 de marzo de 1981», tengo «AGE|34 años», vivo en "
    "«ADDRESS|C/ Mayor, 5, 28013» Madrid, «PHONE|612 34 56 78». Hace 3 años hice una reserva de 25000 euros.",
    "french": "Mon mot de passe est «SECRET|tournesol». Née le «DOB|1er août 1981», «ADDRESS|12 rue de la Paix», "
    "«ID|2 95 10 99 126 111 93», au «PHONE|zéro six, douze, trente-quatre, cinquante-six, dix».",
    "italian": "La mia password è «SECRET|girasole». Nata a Roma il «DOB|3 maggio 1981», in «ADDRESS|via Roma 12», "
    "carta che termina con «CREDIT_CARD|1122».",
    "dutch": "Mijn wachtwoord is «SECRET|zonnebloem». Ik ben op «DOB|3 mei 1981» geboren, BSN «ID|111222333».",
    "portuguese": "Minha senha é «SECRET|girassol». Nascida em «DOB|3 de março de 1981», «PHONE|(11) 91234-5678».",
    "mixed": "Mein password ist «SECRET|hunter22», my Geburtsdatum is «DOB|3.4.1981», contrasena: «SECRET|tigre»",
    "english-that-looks-foreign": "2 Mars bars and 1 mayo, 3 out of 4, 5 set 2 ago, sent via Zoom 3 times",
}


@pytest.mark.parametrize("marked", CASES.values(), ids=CASES)
def test_finds_exactly_what_is_marked(marked):
    check(marked)


@pytest.mark.parametrize(
    ("text", "kind"),
    [("the password I chose, pw: jo_88", "SECRET"), ("Kennwort ist jo_88", "SECRET"), ("password for jo_88", "HANDLE")],
)
def test_a_guessed_handle_after_a_passwords_label_is_a_secret(text, kind):
    assert _refined(text, Span(text.index("jo_88"), len(text), "HANDLE", 0.9), []).type == kind


def test_a_token_of_each_simple_listed_format_is_found():
    """Those that are a prefix and one run of characters."""
    simple = re.compile(r"\\b\(([\w-]+)\[(?:a-f0-9|a-zA-Z0-9)\]\{(\d+)\}\)")
    formats = [simple.fullmatch(one["pattern"]) for one in json.loads(FORMATS_FILE.read_text())["formats"]]
    tokens = [found[1] + ("0f3a9c1b7e5d4268" * 9)[: int(found[2])] for found in formats if found]
    assert len(tokens) >= 10
    assert [found_by_rules(f"use {token}.") for token in tokens] == [f"use «SECRET|{token}»." for token in tokens]
