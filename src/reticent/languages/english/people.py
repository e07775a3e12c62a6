"""The words that show whose name a name is: an acquaintance's, a firm's, or part of a term."""

# With "my" or without, these make the name after them a private person's.
PRIVATE_ROLES = tuple(
    """patient pt client customer tenant landlord landlady employee colleague coworker co-worker student pupil applicant
    neighbour neighbor roommate flatmate housemate guest passenger resident caller claimant policyholder cardholder
    intern contractor nurse babysitter nanny plumber user buyer borrower""".split()
)
# These are roles although they end as verbs do: "my boss Tom Hanks" beside "my son loves Tom Hanks".
ROLES_LIKE_VERBS = tuple("boss sibling darling friends kids parents twins waitress ex-boss beloved".split())
OWNERS = tuple("my our".split())
FOREIGN_OWNERS = tuple(
    """mein meine meinem meinen meiner unser unsere unserem unseren mon ma notre mi nuestro nuestra mio mia nostro
    nostra meu minha nosso nossa mijn onze""".split()
)
# Between "my" and a name, one of these shows that the name is not that of "my" somebody: "my essay on Tom Hanks".
LINKING_WORDS = tuple(
    """on about of in for by to with from at like than and or but that i we think love hate adore read saw watch into as
    whether if how why when favourite favorite fav fave hero idol""".split()
)
INTRODUCTIONS = (
    "i'?m", "i am", "name is", "name's", "this is", "call me", "signed", "signed by", "on behalf of", "attn", "c/o",
    "ich bin", "ich hei(?:ß|ss)e", "name ist", "je suis", "m'appelle", "soy", "me llamo", "sono", "mi chiamo",
    "sou", "me chamo", "ik ben", "ik heet", "naam is",
)  # fmt: skip
# What one does with people whom one knows: "How do I tell X", "Happy birthday X".
DEALINGS = (
    *"tell email e-mail text message ping cc invite remind thank pay fire hire birthday congratulations".split(),
    "i get", "we get", "reference for", "letter for", "gift for", "present for",
)  # fmt: skip
GREETINGS = tuple("dear hi hello hey hallo liebe lieber bonjour cher chère hola ciao olá beste".split())
SIGN_OFFS = tuple(
    "regards sincerely thanks thx cheers best wishes yours faithfully grüße cordialement saludos saluti groet".split()
)
COURTESY_TITLES = tuple("mr mrs ms mx dr herr herrn frau mme monsieur madame sr sra señor señora sig dhr mevr".split())
# A field with one of these in its name holds a person of the writer's own affairs.
PERSON_FIELDS = (
    *PRIVATE_ROLES,
    *"name from to cc bcc contact owner assignee manager signature attendee author recipient sender".split(),
    *"team member staff participant present".split(),
)

# A name before one of these is part of a term: "the Adam optimizer".
TERM_NOUNS = tuple(
    """theorem lemma conjecture inequality equation equations paradox optimizer optimiser algorithm transform
    distribution coefficient constant polynomial polynomials integral syndrome doctrine amendment""".split()
)
ORGANISATION_WORDS = frozenset(
    """inc ltd llc llp plc gmbh ag sa bv srl co corp company group holdings partners associates sons bank capital
    consulting energy motors airlines airways foundation trust institute university college school academy hospital
    clinic medical health center centre church museum library hotel cafe restaurant market store foods media news
    systems technologies labs studio studios services insurance law club team band united city county state island
    islands beach bay valley river falls springs heights street road avenue airport station stadium square""".split()
)
# The first words of places that read like given names.
PLACE_OPENINGS = frozenset("san santa santo sao são st saint los las la le el de new port fort lake mount".split())
