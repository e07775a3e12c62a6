"""The parts of an address that have a fixed shape. The tagger finds the rest."""

from .rule import END, LINK, START, Rank, Rule

_STREETS = (
    "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Boulevard|Blvd|Terrace|Crescent|Close|Place|Way|Parkway|Pkwy|"
    "Highway|Hwy|Circle|Square|Gardens|Mews|Grove|Trail"
)
_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ALN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY]"
)
RULES = (
    # "19 Larch Road"
    Rule(
        "ADDRESS",
        Rank.SHAPE,
        rf"{START}(?<![:.,/$-])\d{{1,5}}[A-Za-z]?,? (?:(?:[A-Z][A-Za-z'.-]{{0,24}}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}"
        rf"(?:{_STREETS}|{_STREETS.upper()})(?: [NS][EW])?{END}",
    ),
    Rule("ADDRESS", Rank.SHAPE, rf"(?i){START}p\.? ?o\.? box #?\d{{1,6}}{END}", ("box",)),
    Rule(
        "ADDRESS",
        Rank.SHAPE,
        rf"{START}(?:(?i:apt\.?|apartment)|Flat|FLAT|Suite|SUITE|Ste\.) #?[A-Za-z]?\d{{1,4}}[A-Za-z]?{END}(?![.%]\d|%)",
        ("apt", "apartment", "flat", "suite", "ste."),
    ),
    # British and Canadian postcodes
    Rule(
        "ADDRESS",
        Rank.SHAPE,
        rf"{START}(?:[A-PR-UWYZ][A-HK-Y]?\d[\dA-Z]? \d[ABD-HJLNP-UW-Z]{{2}}|[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d){END}",
        check=lambda v: not v.endswith(("GB", "TB", "ST", "ND", "RD", "TH")),
    ),
    # "Tucson, AZ 85701"
    Rule("ADDRESS", Rank.SHAPE, rf"[A-Za-z], (?:{_STATES}),? (?P<v>\d{{5}}(?:-\d{{4}})?){END}", (", ",)),
    Rule(
        "ADDRESS",
        Rank.LABELLED,
        rf"(?i){START}(?:zip(?: ?code)?|post(?:al)?[ _]?code|eircode)(?![a-z]){LINK}{START}(?P<v>\d{{2,6}}-\d{{3,4}}"
        rf"|\d{{4,6}}|[a-z]{{1,2}}\d[a-z\d]? ?\d[a-z][a-z\d]){END}",
        ("zip", "code"),
    ),
)
