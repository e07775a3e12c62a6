"""The words by which detection tells personal values from others. All are in lower case, unless they say otherwise."""

from .word_classes import word_set

# A finding that is made of these alone is no finding.
FILLERS = tuple("on the of in at and to is was a an my i i'm am for from as".split())

# A long number is an amount when it is the value of one of these, as in "size=4111111111111111".
COUNTERS = tuple("bytes count size offset timestamp elapsed duration rows total length tokens limit timeout".split())

# Words that stand where a user name would, and name no person: decorators, tags, system accounts and parts of links.
IMPERSONAL_HANDLES = word_set(
    "dataclass wraps cache contextmanager abstractmethod overload final decorator "
    "param params return returns throws override deprecated author see since type property staticmethod classmethod "
    "media import keyframes font-face charset echo here everyone channel all test example link code latest todo "
    "user users username name you me root admin shared public default runner ubuntu app node home search login "
    "settings orgs about share intent hashtag explore i p anonymous guest nobody postgres system www-data"
)

# In lower case these say that a field has no value. With their capital letter, they are surnames too.
SURNAMES_LIKE_NON_VALUES = word_set("An No Na Nan Self Any")

# In a transcript these label a speaker without naming them, though the list of given names has them.
SPEAKERS_ROLES = word_set("bot ai son man guy king queen prince major min max mom mum dad mama papa nana mod dev pm")

# A phrase list of what ends a mail, and the words that can stand alone on the next line without being its writer.
CLOSINGS = """regards, sincerely, thanks, thank you, thx, cheers, best, best wishes, yours, yours truly/faithfully,
    take care, talk soon, talk to you later/soon, see you, see you later/soon"""
UNDER_A_CLOSING = word_set(
    """it hr qa pr ps pm ceo cfo cto fyi ok i a admin management support sales team staff accounts billing payroll
    security reception marketing finance legal me us mom mum dad anonymous regards sincerely thanks best cheers yours
    love bye hi hello hey yes no sent edit update note notes attachment attachments summary contents name signature"""
)

# A word in another script is the subject, and no name, after one of these: "how do you pronounce ...".
WORDS_ABOUT_WORDS = tuple("word phrase term character kanji translate pronounce say spell".split())
