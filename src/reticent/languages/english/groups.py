"""Names of nationalities, faiths, parties and orientations, in the singular and in lower case."""

from .word_classes import word_set

_NATIONALITIES = word_set(
    """afghan african albanian algerian american angolan arab argentine argentinian armenian asian australian austrian
    azerbaijani bangladeshi basque belarusian belgian bengali bolivian bosnian brazilian british briton bulgarian
    burmese cambodian cameroonian canadian catalan caucasian cherokee chilean chinese colombian congolese croatian
    cuban cypriot czech dane danish dominican dutch ecuadorian egyptian emirati english eritrean estonian ethiopian
    european filipina filipino finnish french georgian german ghanaian greek guatemalan haitian hispanic honduran
    hungarian icelandic igbo indian indonesian inuit iranian iraqi irish israeli italian ivorian jamaican japanese
    jordanian kazakh kenyan korean kurd kurdish kuwaiti laotian latina latino latvian lebanese liberian libyan
    lithuanian macedonian malaysian malian maltese maori mexican moldovan mongolian moroccan mozambican namibian navajo
    nepalese nepali nicaraguan nigerian norwegian omani pakistani palestinian panamanian paraguayan persian peruvian
    polish portuguese punjabi qatari romani romanian russian rwandan salvadoran samoan saudi scottish senegalese serb
    serbian singaporean slovak slovenian somali spaniard spanish sudanese swede swedish swiss syrian taiwanese tamil
    tanzanian thai tibetan trinidadian tunisian turk turkish ugandan ukrainian uruguayan uyghur uzbek venezuelan
    vietnamese welsh yemeni yoruba zambian zimbabwean zulu"""
)
BELIEFS = word_set(
    """adventist agnostic ahmadi alevi amish anglican atheist baha'i bahai baptist buddhist catholic christian druze
    episcopalian evangelical hindu humanist islamic jain jew jewish lutheran mennonite methodist mormon muslim
    orthodox pagan parsi pentecostal presbyterian protestant quaker rastafari rastafarian shia shiite shinto sikh
    sufi sunni taoist unitarian wiccan zoroastrian
    anarchist communist conservative democrat fascist liberal libertarian marxist nationalist republican socialist
    tories tory zionist"""
)
GROUP_NAMES = _NATIONALITIES | BELIEFS
ORIENTATIONS = word_set(
    """agender aromantic asexual bi bigender bisexual closeted demisexual enby gay genderfluid genderqueer homosexual
    intersex lesbian lgbt lgbtq non-binary nonbinary pansexual queer same-sex trans transfem transfeminine transgender
    transmasc transmasculine transsexual two-spirit"""
)
# These name a group only with a capital letter.
ALSO_PLAIN_WORDS = word_set("polish liberal conservative orthodox dane swede")
# Taken for a faith, one of these could reach a recipient that gets no names.
ALSO_NAMES = word_set("christian jain muslim pagan parsi shia tory")
