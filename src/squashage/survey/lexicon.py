"""The words that the survey knows. A word is evidence, and never decides alone.

Entries are in lower case, with nothing between the words of a compound: `has_more` is `hasmore`.
"""

import re
from functools import lru_cache

from squashage.survey import other_languages
from squashage.text.late_patterns import late_pattern
from squashage.text.names import singular, words


def _set(text: str, *more: str) -> frozenset[str]:
    return frozenset((*text.split(), *more))


@lru_cache(maxsize=65536)
def plain(key: str) -> str:
    """A key as the lexicon would spell it."""
    return "".join(words(key)).lower()


@lru_cache(maxsize=65536)
def nouns(key: str) -> tuple[str, ...]:
    """A key's words in the singular, without numbers: `Team2Ids` is team, id."""
    return tuple(singular(word.lower()) for word in words(re.sub(r"\d+", " ", key)))


def last_noun(key: str) -> str:
    return "".join(nouns(key)[-1:])


@lru_cache(maxsize=16384)
def joined(name: str) -> str:
    """What `order_items`, `OrderItem` and `orderitem` have in common."""
    return "".join(nouns(name))


def is_plural(name: str) -> bool:
    last = "".join(words(name)[-1:]).lower()
    return len(last) > 3 and singular(last) != last


def is_paging(key: str) -> bool:
    return bool(OTHER_PAGES.fullmatch(plain(key)) or _OF_A_PAGE.fullmatch(plain(key)))


def says_a_type(key: str) -> bool:
    return last_noun(key) in ("type", "kind", "class", "category")


# What identifies and what names.

IDS = _set("id uuid guid uid oid pk gid objectid")
ADDRESSES = _set("url uri href iri self link permalink canonicalurl fullurl")
CODES = _set(
    "key code slug index sku isbn doi identifier ref reference fk no nr num number symbol "
    "shortname handle abbreviation abbr accession",
    *other_languages.CODES,
)
CODES_OF_THINGS = _set("code slug abbreviation codigo código codice cod kod kode sigla sigle")
"""Those of them that name a thing wherever they stand, as a `key` or a `number` need not."""
LABELS = (
    *("name", "title", "label", "displayname", "fullname", "preflabel", "rdfslabel", "lbl"),
    *("longname", "commonname", "knownname", "headline", "caption"),
    *other_languages.NAMES,
    *other_languages.TITLES,
    *("login", "username"),
)
"""The best first."""
NAME_WORDS = ("name", "title", "label", *other_languages.NAMES, *other_languages.TITLES)
"""Those of them that may be a part of a key, as in `product_name` and `nome_completo`."""
NEARLY_LABELS = _set("summary subject alias topic term heading nickname display value designation")
PROSE = _set(
    "text description desc body message summary comment note content password detail remark",
    *other_languages.PROSE,
)
DESCRIBING = _set("description desc descripcion descricao descrizione omschrijving")
"""In tables of goods or foods, these hold the names."""
OF_AN_ADDRESS = _set(
    "address street city town postal post zip phone telephone tel telecom mobile fax email mail",
    *other_languages.OF_AN_ADDRESS,
)
"""They say where someone is, and not who."""
TIMES = _set(
    "date time timestamp datetime ts at on utc epoch unix since until created updated modified "
    "published edited deleted started ended finished expires expiry expiration added posted seen "
    "mtime ctime atime start end",
    *other_languages.TIMES,
)
VERSIONS = _set("version ver release revision rev build section chapter")
LABEL_FORMS = (
    "common",
    "full",
    "text",
    "display",
    "rendered",
    "value",
    "default",
    "en",
    "enus",
    "english",
)
"""Inside a name that is an object, the member that says it best."""
GIVEN_NAMES = _set("given first firstname givenname forename fname", *other_languages.GIVEN_NAMES)
FAMILY_NAMES = _set(
    "family last lastname familyname surname lname secondname", *other_languages.FAMILY_NAMES
)
OF_A_PERSON = _set("email phone mobile mobilephone company employer department gender birthdate")
OF_A_REQUEST = _set("method clientip remoteaddr remoteip useragent")

# What lies around records.

OTHER_PAGES = late_pattern(
    r"(odata)?(next|prev|previous)(page|cursor|url|link|offset)?(token|url)?|has(more|next)(page)?"
    r"|(end|start)?cursor|pag(ing|ination|einfo|esize)|(per|current|last)page|lastevaluatedkey"
    r"|totalpages|startat"
)
_OF_A_PAGE = late_pattern(
    r"page(s|number|count)?|offset|limit|skip|total(count|results|items|records|rows|hits|elements)"
)
ABOUT_A_RESPONSE = late_pattern(
    r"(scanned|item|result|row)?count|total|\w*meta(data)?|links?|info|ok|success|errors?|warnings?"
    r"|took|timedout|maxscore|\w*version|etag|requestid|(odata)?context|incompleteresults|self"
    r"|(generated|exported|fetched)(at|on)?|generator|httpstatuscode|retryattempts|istruncated"
    r"|majordimension|baseurl|ratelimit"
)
OF_A_RESPONSE_TOO = _set(
    "size status statuscode code message kind object type resourcetype index database timestamp "
    "href relation value lastupdated"
)
"""A record may have these as well."""
ALL_IS_WELL = _set("ok success successful succeeded 200 0 1 true")
ECHOES = _set(
    "link links query request params parameters context jsonapi extensions shards schema header "
    "headers responsemetadata cookies"
)
"""Whatever these objects hold, it is about the request or the response."""
ROWS = _set("item result data record row value entry element hit doc feature")
"""The keys that a page's rows lie under."""
COLLECTION = late_pattern(
    r".*(collection|collectionpage|list|listresponse|bundle|listing|feed|table)"
)
DESCRIPTIONS = _set("column col field schema meta metadata view header columnname")
"""The names of a table's columns lie under these, if not beside it."""
TABLE_NAMES = _set("name table tablename collection")
COLUMN_NAMES = ("fieldname", "name", "id", "field", "key", "label", "title", "text")
"""In an object that describes a column, the member that names it."""
WRAPPERS = _set("fields attributes properties source item node doc document resource record data")
ABOUT_A_RECORD = (
    IDS
    | ADDRESSES
    | _set(
        "type kind model key rev value cursor meta metadata sys link relationship reference "
        "geometry label score version time timestamp at created updated modified date search "
        "request response start end namespace index sort child"
    )
)
"""The last words of the keys that stand beside a wrapper."""
ID_HOLDERS = _set("source id properties sys meta metadata links system header")
"""Objects in which a record keeps its own id."""
IDENTIFIERS = _set("ids identifier identifiers externalids")
OWN_OBJECTS = ID_HOLDERS | IDENTIFIERS | {"attributes"}
"""What these hold is about the record itself."""

# What classes are called.

MARKERS = _set("_type @type __typename _class __type $type _table _kind")
MARKER_WORDS = _set("resourcetype objecttype recordtype entitytype typename")
TYPES = _set("type kind class object model entity table event collection label typename")
SAYS_NOTHING = _set(
    "page part data chunk export batch dump file result response output row value record hit doc "
    "list included graph content payload all db database json dataset src dist api raw index "
    "main stdin fixture seed backup sample example test latest static public body out in "
    "input table schema config include"
)
"""Names of files, folders and arrays that could hold anything."""
CONTAINERS = _set(
    "row record result value hit doc list chunk dump export output response fixture seed backup "
    "table database dataset graph content example include"
)
"""Those of them that say nothing in the plural either."""
VAGUE_NOUNS = _set("item feature member resource document")
OF_ANYTHING = _set("item element entry object thing entity child")
"""Inside a record, these are named after it: PlaylistItem."""
VAGUE = VAGUE_NOUNS | OF_ANYTHING | _set("node collection edge")
"""Names that say little, and serve if nothing says more."""
AFTER_A_NAME = _set(
    "export dump json all raw lookup list arr array data min minified full latest final s v "
    "en de fr es pt ru zh ja gltf tfstate har topojson cityjson sarif txt"
)
BEFORE_A_NAME = _set("has get list all raw json generated simplified minified full latest data")
"""A class is not named after these in `all_users_export`."""
NO_CLASS = _set("first last full given family display short long common parent external unique")
"""In front of `name` or `id`, these do not say whose it is."""
KNOWN_BY_FIELDS = [
    *((("start", end), "Event") for end in ("end", "duration", "length")),
    *((("firstname", "lastname"), "Person"), (("givenname", "familyname"), "Person")),
    *((("lat", "lon"), "Place"), (("lat", "lng"), "Place"), (("latitude", "longitude"), "Place")),
]
"""For records that nothing else names."""
OF_ANY_TYPE = _set("node vertex object entity resource")
LISTINGS = _set("index list listing manifest meta metadata log package summary sitemap")

# What a field's name says of a link.

SAYS_NO_NOUN = (
    IDS | ADDRESSES | CODES | _set("data value sys name en enus to", *other_languages.NAMES)
)
"""Steps that do not say what is pointed at, as `data` and `id` in `/author/data/id`."""
RELATIVES = _set(
    "parent child ancestor descendant root previous prev next successor predecessor preceded "
    "followed follow following follower reply replaced replace superseded supersede duplicate "
    "related depend dependency prerequisite require broader narrower original sibling variant "
    "evolve neighbor neighbour border master lag alternative similar"
)
"""These lead to a record of the same class."""
KIN = _set(
    "father mother spouse wife husband partner son daughter heir friend manager boss supervisor "
    "mentor report referrer referred"
)
"""These lead to a person."""
ONE_WAY = _set(
    "parent ancestor root previous prev next successor predecessor father mother manager boss "
    "supervisor"
)
"""Followed from record to record, these come to an end."""
AGENTS = _set(
    "author owner creator editor user assignee assigned reporter sender receiver recipient "
    "founder leader lead captain coach director reviewer approver buyer seller winner loser "
    "member rep agent actor speaker teacher instructor driver pilot "
    "artist composer writer lord ruler chair president contact by submitter requester "
    "requestor committer contributor maintainer uploader commenter moderator organizer organiser "
    "subscriber applicant borrower payer payee guardian advisor adviser inviter invitee attendee"
)
PEOPLE = _set(
    "user person employee staff member account character author player profile contact customer "
    "student teacher doctor patient driver agent worker client participant"
)
"""Classes of those who can play a part."""
ENDS = _set("source target from to start end src dst dest destination origin head tail")
"""The ends of an edge."""
QUALIFIERS = (
    RELATIVES
    | KIN
    | AGENTS
    | ENDS
    | _set(
        "created updated modified in of on for billing shipping bill ship primary secondary main "
        "default home away first last current base favorite favourite preferred top best new "
        "active contact host guest left right capital birth departure arrival sub super linked "
        "featured support sale store pickup return delivery payment winning losing fk"
    )
)
"""In front of a class's name these say what part it plays: `billing_address_id`."""
OTHER_SYSTEMS = _set(
    "external ext legacy old remote foreign upstream stripe paypal shopify salesforce github "
    "twitter facebook google slack imdb tmdb wikidata geoname osm erp crm"
)
OF_AUTHORITIES = _set("tax postal zip")
"""A `tax_id` is given by one. A `tax_rate_id` is the dump's own."""
AMOUNTS = _set(
    "count total amount price cost fee qty quantity sum size length width height depth weight age "
    "year month day week hour minute second time duration rank ranking rating score point star "
    "vote like view order position pos level priority percent percentage rate speed number num "
    "index idx seq sequence offset page version max min limit value stock capacity population "
    "area distance budget salary unit lft rgt rght sort ordering tier step round",
    *other_languages.AMOUNTS,
)
POSITIONS = _set("number num index idx position pos order seq sequence step rank")
"""Those of them that may only say which row it is."""
QUALITIES = _set(
    "language lang locale state currency color colour flavor flavour gender sex size unit grade"
)
"""Their words and codes are spelt like those of other things: `de`, `CA`, `orange`."""
SCOPES = _set("tenant org organization organisation account workspace site shop store namespace")
"""Ids may start again for each of these."""
TAGS = _set("label matchlabel tag selector annotation")
"""In an object of such a name, people write what they like."""
ADDRESS_CODES = _set("postal post zip area phone telephone", *other_languages.OF_AN_ADDRESS)
"""Their codes are shared by many, however unique in one dump."""
REFERENCE_TYPES = _set("reference ref link pointer")
"""As the type of an object with a key, these say that it refers, and not to what."""
STAND_INS = _set("0 -1 none null nil unknown n/a na undefined - false")
"""Values that stand for no record."""
