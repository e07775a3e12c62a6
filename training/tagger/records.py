"""Templates of forms, tables, JSON and log lines, put together at random from field names."""

import random

_FIELDS = {
    "<<NAME1>>": "name|full name|customer|patient|contact|author|owner|recipient|employee|guest|signed by|assignee|"
    "account holder|display name|attn|applicant|sender|driver|tenant|next of kin|reviewer|payee|student|who|value",
    "<<NAME2>>": "manager|approved by|emergency contact|referred by|doctor|spouse|agent|witness|cc|host|with",
    "<<FIRST1>>": "first name|given name|forename|fname|first|preferred name|nickname",
    "<<LAST1>>": "last name|surname|family name|lname|last|maiden name",
    "<<EMAIL1>>": "email|e-mail|mail|reply to|contact",
    "<<PHONE>>": "phone|mobile|tel|cell|telephone|contact number|msisdn|whatsapp|fax|callback|ph|caller|sms to",
    "<<HANDLE1>>": "user|username|login|handle|screen name|account|actor|uid|github|instagram|gamertag|created by",
    "<<ADDRESS>>": "address|ship to|home address|billing address|residence|addr|deliver to",
    "<<STREET>>": "street|address line 1|line1|street address",
    "<<POSTCODE>>": "zip|postcode|postal code|zip code",
    "<<CITY>>": "city|town|location|birthplace|office|destination",
    "<<COUNTRY>>": "country",
    "<<REGION>>": "state|province|county",
    "<<COMPANY>>": "company|employer|organization|org|vendor|insurer|school",
    "<<DOB>>": "dob|date of birth|birthday|born|birth date|d.o.b.",
    "<<DATE>>": "date|start date|due|appointment|created|joined|expires|check in",
    "<<AGE>>": "age",
    "<<SEX>>": "sex|gender",
    "<<SSN>>": "ssn|social security number|social",
    "<<CREDIT_CARD>>": "card|card number|cc|pan",
    "<<IBAN>>": "iban|bank account",
    "<<ID>>": "passport|passport no|licence number|driver license|tax id|mrn|member id|policy number|account number|"
    "national id|nhs number|employee id|student id|acct|tin|insurance no",
    "<<IP>>": "ip|client ip|src|remote addr",
    "<<PASSWORD>>": "password|pwd|pass|passphrase|temp password|pw",
    "<<TOKEN>>": "token|api key|secret|session|auth",
}
_OTHER_FIELDS = {
    "((active|pending|Closed|OK|failed|Approved|In Progress|N/A|true|null|None))": "status|state|result|verified",
    "<<INT>>": "id|count|qty|order|port|pid|retries|size|rows|line|code|ticket|duration ms|bytes|page",
    "<<BIG>>": "bytes sent|timestamp|offset|total rows|elapsed|size|counter|updated at",
    "<<AMOUNT>>": "total|price|amount|score|fee",
    "<<WORD>>": "type|tag|category|mode|action|topic|name|key|queue",
    "<<WORD>>((_|-|.| ))<<WORD>>": "name|event|service|file name|job|table|branch|module|title|host name|product",
    "<<TECH>>": "name|platform|tool|client|stack|app|engine|os",
    "((Premium|Basic|Gold|Admin|Standard Shipping|Large|Blue|Monthly|Sales|High|Visa))": "plan|tier|role|option|level",
    "<<VERSION>>": "version|build",
    "<<HASH>>": "commit|request id|etag|trace|sha",
    "<<TIME>>": "time|at",
}


def _styled(key: str, style: int) -> str:
    words = key.split()
    camel = words[0] + "".join(word.title() for word in words[1:])
    return ["_".join(words), camel, key.title(), key.capitalize(), key, "_".join(words).upper()][style]


def record_template(rng: random.Random) -> str:
    fields = rng.sample(sorted(_FIELDS.items()), rng.randint(1, 4)) + rng.sample(
        sorted(_OTHER_FIELDS.items()), rng.randint(0, 3)
    )
    if rng.random() < 0.4:
        fields.append(("<<NAME1>>", _FIELDS["<<NAME1>>"]))
    rng.shuffle(fields)
    style = rng.randrange(6)
    pairs = [(_styled(rng.choice(keys.split("|")), style), value) for value, keys in fields]
    layout = rng.choice(["json", "form", "form", "log", "table", "xml", "bare"])
    if layout == "json":
        quote = rng.choice('""\'')
        return (
            "{" + rng.choice([", ", ",", ",\n  "]).join(f"{quote}{k}{quote}: {quote}{v}{quote}" for k, v in pairs) + "}"
        )
    if layout == "form":
        between = rng.choice([": ", ": ", ":\t", " - ", "   ", ":\n", " = ", " .... ", "? "])
        return rng.choice(["\n", "\n", ", ", " | ", "; "]).join(key + between + value for key, value in pairs)
    if layout == "log":
        return "<<STAMP>> ((INFO|WARN|ERROR)) <<WORD>> " + " ".join(f"{k.replace(' ', '_')}={v}" for k, v in pairs)
    if layout == "xml":
        return "".join(f"<{k.replace(' ', '')}> {v} </{k.replace(' ', '')}>" for k, v in pairs)
    between = rng.choice([",", ";", "\t", " | ", ", "])
    row = between.join(value for _, value in pairs)
    rows = [row, row.replace("1>>", "3>>")]
    return "\n".join([between.join(key for key, _ in pairs), *rows] if layout == "table" else rows)
