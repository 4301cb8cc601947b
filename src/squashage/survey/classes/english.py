"""Whether a word is English, as far as that can be told without a dictionary."""

import re

from squashage.survey import lexicon

_ONLY_IN_ENGLISH = re.compile(
    r"th|sh|wh|ph|ck|gh|oo|ee|ea|oa|ow|aw|ew|[aeo]y|(?:ing|ment|ity|ness|ship|tion|[bdlmnprt]y)$"
)
_NOUNS = """
access accessor action activity actor address admin advisory airline airport album alert alias
amount animal annotation answer app application appointment area argument armor article artist asset
assignment attachment attribute author award badge band bank basket batch battle beer bid bike bill
bird blog boat bonus border bottle box branch brand bridge bucket budget buffer bug bundle bus
button cable calendar call camera camp campaign candidate car card cart case cat catalog cell
certificate change channel chapter character chart chat child circuit claim class client club
cluster coach code collection color colour column command comment commit committee component concept
condition conference constraint contact container continent contract control conversation count
coupon course court created credit crop cuisine currency customer date deal definition department
deposit description device diagnosis discount discussion disease district division doc document dog
domain donor drink driver drug edge edition effect element email emoji employee encounter endpoint
engine entity episode equipment error event exam example exercise expense export extension facility
faction fan farm feature festival field figure file film filter fixture flag flavor flavour flight
flower folder font forest form format frame friend fruit function fund game garden gate gene genre
gift goal grade grant group guest guide guild hall height hero horse hospital host hotel house icon
image import incident index ingredient instance instrument interface invoice island issue item job
journal judge kind label lake lamp language layer league lecture length lesson letter level licence
license line link list loan location log machine maker manager manufacturer map market match
material meal media medicine member menu merchant mesh message metric mineral mission model module
monster mountain move movie museum name nature network node note notice novel number nurse object
offer office operator option order organ organisation outcome owner pack package page paint painter
paper paragraph parameter parcel parent park part partner passage patient pattern period permission
person pet picture piece pilot pin place plan plane planet plant platform player playlist plugin pod
poem point poll port position post price printer prize problem procedure process product professor
profile program project prompt protein protocol provider publisher purchase quantity quest quiz
quote race rack range rank recipe record reference region release report repository request
reservation resource response restaurant result review reward ride river road robot role route
routine row rule run sale sample scene schedule schema score script season section sector segment
sensor sentence series server service session set shelf sign singer site size skill slot snippet
song sound source space speaker species spell sponsor sport stadium stage star stat state status
step stock stop store student studio style subject supplier surface survey symbol system table tag
talent talk target task tax team template tenant term test text ticket tile title todo token tool
topic total tour tournament tower town track trail train trainer trait transfer trip tutor type unit
university update updated upload user value variable variant vehicle vendor venue verse version
vessel video view village visit volume vote wall wallet warehouse watch wave weapon weight widget
width window wine word work worker year zone
"""
_KNOWN = frozenset(_NOUNS.split()).union(
    *(lexicon.AGENTS, lexicon.PEOPLE, lexicon.KIN, lexicon.RELATIVES, lexicon.SAYS_NOTHING),
    *(lexicon.QUALIFIERS, lexicon.QUALITIES, lexicon.VAGUE, lexicon.TYPES),
)
_IN_EVERY_LANGUAGE = {"id", "name", "url", "type", "data", "code", "status", "email", "link"}


def is_a_known_noun(word: str) -> bool:
    return word.lower() in _KNOWN


def is_english(singular: str) -> bool:
    return singular in _KNOWN or (singular.isascii() and bool(_ONLY_IN_ENGLISH.search(singular)))


def are_english(words: set[str]) -> bool:
    """Whether a dump's keys are. Programmers everywhere use a few English ones."""
    telling = [word for word in words - _IN_EVERY_LANGUAGE if len(word) > 3]
    return len(telling) > 1 and 2 * sum(map(is_english, telling)) >= len(telling)
