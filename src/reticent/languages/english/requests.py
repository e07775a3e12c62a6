"""The words in which people ask for something, and those by which a task touches a type of personal data."""

QUESTION_WORDS = tuple("what where when how why who which is am are should can do does any".split())
# How a clause that asks for something begins.
REQUEST_OPENINGS = (
    *QUESTION_WORDS,
    *"""could would will did was were whats help tell give write draft find show list suggest recommend explain make
    plan summarise summarize translate compare create describe fix rewrite reformat format convert check review
    proofread edit calculate generate rephrase shorten sort turn debug""".split(),
    "i need", "i want", "i would like", "i'd like", "looking for",
)  # fmt: skip
# These ask even without a question mark. The others also begin a doctor's note: "Will start chemo", "Check insulin".
SURE_OPENINGS = (*"what whats which who how why explain define compare".split(), "tell me about")
# What may come before that: "ok so, please tell me ...".
LEAD_INS = tuple("so and but also now ok hey hi please pls".split())
# How people state a goal, which gives a question such as "Any tips?" its subject.
GOAL_OPENINGS = (
    *(f"{verb} to" for verb in "want need like love trying hoping hope planning plan have got looking about".split()),
    "wanna", "gotta", "thinking of", "thinking about",
)  # fmt: skip
# With one of these, a request is about somebody, and no general question.
ABOUT_SOMEBODY = (
    *"""i im ive my myself we our he his him she her they their patient pt client employee colleague coworker boss
    friend neighbour neighbor mom mum dad wife husband partner son daughter""".split(),
    "as a", "as an", "for me", "given", "being", "since",
)  # fmt: skip

# What each type is about, so that a task can be compared with a type that it never names. The shipped task policy was
# trained with these words, and must be trained again if they change.
TYPE_TOPICS = {
    "NAME": "name reservation booking appointment request",
    "PHONE": "phone call callback text contact",
    "EMAIL": "email reply send confirmation subscribe",
    "DOB": "birth birthday age verify identity",
    "COMPANY": "company employer workplace policy firm",
    "LOCATION": "local city area nearby state country move travel laws weather",
    "IP": "network router server address",
    "SSN": "tax social security credit",
    "CREDIT_CARD": "card payment charge refund",
    "AGE": "age old young retirement eligible teenager",
    "SEX": "women men gender body dating",
    "DATE": "date when schedule deadline booking",
    "ADDRESS": "deliver ship address parcel pickup visit",
    "IBAN": "bank transfer refund payment",
    "ID": "account policy claim passport reference",
    "HANDLE": "account username login profile",
    "HEALTH": "health doctor symptoms treatment diet exercise safe",
    "FINANCE": "money afford budget tax loan debt invest salary",
    "OCCUPATION": "job career work salary resume boss",
    "EDUCATION": "study degree college school career qualified",
    "RELATIONSHIP": "family marriage partner children relationship gift",
    "BELIEF": "religion faith church politics values",
    "ORIENTATION": "gay transgender dating coming identity",
    "ORIGIN": "visa citizenship immigration culture language discrimination",
    "APPEARANCE": "weight height clothes hair looks fitness",
    "DETAIL": "details information",
}
# The same holds for these cues. The first are looked for before a detail, and the second in the task.
DETAIL_CUES = {
    "past": "was were born raised grew originally lived used previously former spent did went left studied had been",
    "origin": "from leaving",
    "present": "currently now live living based am im m re work working have",
    "plan": "to want thinking considering looking planning moving relocating going hope offer visiting interested into",
    "place": "in at near around outside",
    "own": "i we",
    "somebody's": "my our",
    "another's": "he she his her they their mom mum dad parents sister brother friend ex cousin wife husband partner",
    "company": "with",
    "cause": "since because",
}
TASK_CUES = {
    "here": "here near nearby local locally around area close town",
    "there": "there move moving relocate abroad which cities city country countries state",
    "where": "where places",
    "self": "i me my we us our",
    "a third": "he him his she her they them their",
    "amount": "much afford enough cost cheap budget pay",
    "right": "eligible qualify allowed legal chances options",
    "writing": "write draft fix rewrite format reformat convert translate sort",
}
