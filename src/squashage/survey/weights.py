"""The survey's questions, the weight of every sign, and the one way to add them up.

A point is about one bit of surprise. A negative weight speaks against.
"""

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple


class Question(Enum):
    """Its members are its signs. The answer is yes if they add up to more than nothing."""

    def __init__(self, weight: int, reason: str) -> None:
        self.weight = weight
        self.reason = reason


class KeysAreData(Question):
    """Are an object's members the rows of a table, and not its fields?"""

    AT_FIRST = -4, ""
    LOOK_LIKE_IDS = 7, "the keys look like ids, dates or codes"
    REPEATED_INSIDE = 8, "each member has its key as a field"
    MEMBERS_ALIKE = 3, "the members are alike"
    MANY = 2, "there are many"
    SHARED_PREFIX = 3, "the keys start alike"
    NAMED_AS_A_TABLE = 4, "the object's own key is a plural"
    ALL_THERE_IS = 2, "there is nothing beside them"
    SAME_EVERYWHERE = -9, "each such object has the same keys"
    NAME_TABLES = -12, "the keys name tables of different kinds"


class OnlyCarries(Question):
    """Is an object that holds tables only their envelope?"""

    AT_FIRST = 3, ""
    PAGED = 4, "it tells of other pages"
    NAMES_ITS_TABLE = 14, "it only says what its table is called"
    SAYS_MORE = -10, "it has fields of its own"
    ONE_OF_MANY = -5, "it is one of many rows"
    ROWS_STAND_ALONE = 3, "the rows in it have ids, or lie under a key such as 'data'"
    NAMED_FILE = -6, "its file has a name of its own, and several tables"
    WRAPS_A_RECORD = -4, "it only wraps one record"


class IsAThing(Question):
    """Are the objects in a record's array or map records too?"""

    AT_FIRST = -4, ""
    OWN_ID = 9, "each has an id"
    OWN_CODE = 6, "each has a code or a key"
    UNIQUE_FIELD = 3, "each starts with a value that no other has"
    KEY_IN_PARENT = 3, "each has a key within its parent"
    OWN_TEXT = 2, "each has a name or a text"
    PASSAGE = 3, "they are many, and each has a passage of text"
    HOLDS_LISTS = 3, "they have lists of objects"
    HOLDS_THINGS = 16, "they hold things"
    REFERRED_TO = 6, "other fields have their keys"
    ALL_THERE_IS = 9, "they are all that the file holds, but for a heading"
    FULLER = 6, "they say more than their parent"
    BESIDE_THINGS = 9, "they lie beside other records, in an object that is alone of its kind"
    NAMED_COLUMNS = 6, "they are rows with named columns"
    TOO_LARGE = 20, "they are too many for one record"
    ONLY_AMOUNTS = -3, "they have only amounts and references"
    ONE_FOR_EACH = -16, "each parent has just one"
    BARE = -12, "they have nothing but a key"
    SHARED = -9, "the same ones lie in several parents"
    STUB = -22, "they stand for the records of another table"


class AreKinds(Question):
    """Are named tables of much the same shape several classes, and not parts of one?"""

    AT_FIRST = -2, ""
    PLURALS = 4, "their names are plurals"
    OWN_FIELDS = 3, "each has fields that the others lack"
    IDS_CLASH = 5, "they have the same ids"
    FIELD_AGREES = 12, "a type or a category in the records repeats each one's name"
    NAMED_ALIKE = -4, "their names all start with one plural"
    ONE_SCHEMA = -4, "they agree in many fields"
    ALL_OF_ONE_THING = -4, "they are many, in a folder that says what they are"


class SplitsAClass(Question):
    """Does a field, or a part of the URL, give each of a table's records its class?"""

    AT_FIRST = -9, ""
    MARKER = 40, "a key of that name holds a type"
    NAMED_LIKE_A_TYPE = 4, "it is named like a type"
    PREDICTS_KEYS = 20, "it predicts which keys a record has"
    OWN_IDS = 6, "the ids start again for each of its values"
    LISTS_CLASSES = 14, "it lists names of classes"
    NAME_IS_OPEN = 6, "the table's name leaves the type open"
    SPELLS_THE_NAME = 20, "it spells out the name of the file or the folder"
    NAME_SAYS_THE_CLASS = -7, "the table's name says the class"
    OTHER_TYPE_FIELD = -20, "another field says that all are of one type"


class IsItsLabel(Question):
    """Is a text what its record is called?"""

    AT_FIRST = -10, ""
    CALLED_A_NAME = 16, "it is called a name or a title"
    ITS_CLASS_NAME = 14, "it is called the name of its class"
    CALLED_AS_ITS_CLASS = 9, "it is called as its class is"
    SOME_NAME = 5, "it is called a name of some kind"
    NEARLY_A_NAME = 6, "it is called as headings often are"
    WORDS = 4, "its values are words"
    NEARLY_UNIQUE = 5, "few records share a value"
    FIRST_TEXT = 3, "it is the record's first text"
    ONLY_TEXT = 4, "it is the record's only text"
    READABLE_CODE = 11, "it is a code for people to read, beside the id"
    SENTENCES = -6, "its values are sentences"
    REPEATS = -6, "it has few different values"
    NO_WORDS = -4, "its values are codes or addresses"
    LONG = -7, "its values are long"
    MISSING = -16, "many records lack it"
    NESTED = -6, "it lies in an object that may be about something else"
    SAYS_WHAT_ELSE = -9, "its name says that it is something else"
    OF_ANOTHER_CLASS = -9, "it is called after another class"
    JOB_TITLE = -20, "a person's title is a job"


class Identifies(Question):
    """Is a unique key what its records' IRIs should be made from?"""

    AT_FIRST = -8, ""
    DECLARED = 40, "the database declares it as the primary key"
    OWN_ADDRESS = 21, "it is the record's own URL"
    CALLED_AN_ID = 20, "it is called an id"
    CALLED_A_CODE = 12, "it is called a code or a key"
    REFERRED_TO = 10, "links use it"
    JOINS = 12, "the record joins what these fields name"
    ITS_NAME = 9, "it is the record's name"
    FIRST_COLUMN = 7, "it comes first"
    LOOKS_LIKE_A_KEY = 6, "its values look like codes or pages"
    MANY_RECORDS = 4, "so many values are seldom unique by chance"
    ONLY_IN_PART = -7, "it takes more than one value"
    MAY_BE_ANOTHERS = -6, "it may be the key of something else"
    CLASHES = -6, "some records share a value"
    MISSING = -8, "some records lack it"
    LONG = -8, "its values are long"
    NESTED = -3, "it lies in an object that may be about something else"
    ID_REPEATS = -9, "the id repeats, so the records are rows or versions of something"
    SAYS_WHAT_ELSE = -16, "it is an amount, a part of an address or of a name, or a picture"


class IsAnAmount(Question):
    """Are texts that all read as numbers meant as numbers, and not as codes?"""

    AT_FIRST = 3, ""
    CALLED_AN_AMOUNT = 6, "it is named like an amount"
    FRACTIONS = 3, "the values have fractions"
    CALLED_A_CODE = -12, "it is named like a code, a version or a telephone number"
    ONE_WIDTH = -5, "all values have the same, large number of digits"
    LIKE_SECTIONS = -8, "it has both 1.9 and 1.10"
    LIKE_A_LIST = -7, "it is named like a list, and a comma may part two items"


class IsATime(Question):
    """Are numbers in the range of recent years the seconds, or milliseconds, since 1970?"""

    AT_FIRST = -5, ""
    CALLED_A_TIME = 7, "it is named like a time"
    WHOLE_HOURS = 6, "all are at full hours"
    CLOSE_TOGETHER = 6, "they have 13 digits, and all lie within a few recent years"
    CALLED_OTHERWISE = -10, "it is named like a key or an amount"


class Answer:
    """`strengths` say how far each sign shows: 0 for not at all, 1 for plainly."""

    def __init__(self, strengths: Mapping[Question, float]) -> None:
        self.strengths = dict(strengths)

    @property
    def margin(self) -> float:
        """By how much yes beats no."""
        return sum(sign.weight * strength for sign, strength in self.strengths.items())

    def __bool__(self) -> bool:
        return self.margin > 0

    def reasons(self, side: int = 1) -> list[str]:
        """Those for, or with -1 those against. The weightiest come first."""
        points = {sign: side * sign.weight * strength for sign, strength in self.strengths.items()}
        ranked = sorted(points, key=lambda sign: -points[sign])
        return [sign.reason for sign in ranked if sign.reason and points[sign] >= 1]


def rising(value: float, low: float, high: float) -> float:
    """0 up to `low`, 1 from `high` on, and a slope between, so that no count is a cliff."""
    return min(max((value - low) / (high - low), 0), 1)


class NamesAKey(Question):
    """Does a field name a key? `benchmarks/fit_weights.py` sets these, and shows their worth."""

    # links/declared.py
    DECLARED = 40, "the database declares it as a foreign key"
    # evidence/containment.py
    SURPRISE = 10, "{found}, which such {values} seldom do by chance"
    SAYS_WHERE = 12, "{found}, and say which {place} it is in"
    MANY_NAMES = 4, "so many names do not agree by accident"
    LONG_NUMBERS = 6, "numbers so long seldom meet by accident"
    SOME_MISS = -3, "{share} of its values name none"
    MOST_MISS = -9, "it names a record less often than not"
    # evidence/spread.py
    SPREADS = 9, "its values spread over the keys of {target}, up to the last"
    USES_ALL = 2, "it uses nearly every {target}"
    ONE_VALUE = -4, "it has only one value"
    # evidence/names.py
    CALLED_AS_KEY = 10, "it is named as the key of {target} is"
    ENDS_AS_KEY = 9, "its name has that of the key of {target} in it"
    CALLED_AS_CLASS = 12, "its name says {target}"
    CALLED_AS_RELATIVE = 14, "in {owner}, its name says {target}"
    HAS_CLASS = 8, "its name has {target} in it"
    MAY_HAVE_CLASS = 5, "its name may have {target} in it"
    NEARLY_CLASS = 8, "its name is nearly {target}, or short for it"
    SHARES_A_ROOT = 7, "its name has a root in common with {target}"
    CALLED_AS_TABLE = 8, "its name says where {target} lies"
    ROLE = 8, "its name is of a part that {target} may play"
    LIKE_A_KEY = 3, "it is named like a key"
    CALLED_AS_OTHER = -6, "its name says {other}"
    QUALITY = -8, "it is named like a quality, with words of its own"
    NOT_CALLED = -4, "its name does not say {target}"
    OTHER_SYSTEM = -6, "it is named like another system's id"
    AMOUNT = -8, "it is named like an amount"
    FREE_TAG = -6, "it lies among free tags"
    # evidence/target.py
    TO_A_KEY = 1, "{key} is a key of {target}"
    ONE_SPACE = 3, "it names records of several classes, whose ids do not overlap"
    TO_A_TEXT = -2, "{key} is not named like a key"
    TO_A_NUMBER = -8, "{key} is a number that is not named like a key"
    BORROWED = -12, "{target} {key} only repeats another key"
    FEW_RECORDS = -9, "among so few records any field may be unique"
    BOTH_HAVE = -8, "both classes merely have a {key}"
    OWN_NAME = -8, "it is the record's own name"
    OWN_ID = -1, "it is the record's own id too"
    OWN_KEY = -10, "it is more of a key than what it would name"
    # evidence/stub.py
    STUB_AGREES = 10, "the values beside it are the target's"
    STUB_DIFFERS = -16, "no {target} has the values that stand beside it"
    OWN_ENTITY = -8, "it has a {key} beside it, which no {target} has"
    NUMBERS_ITEMS = -6, "it only numbers the items of its array"
    # evidence/tree.py
    NAMED_BACK = 10, "the records that it names name it back"
    TREE = 3, "it leads up a tree, with no cycle"
    # A file of evidence for each of these, or for two.
    TYPE_BESIDE = 12, "{key} beside it names the class"
    OTHER_TYPE_BESIDE = -12, "{key} beside it says other classes"
    FORMAT_SAYS = 6, "the format says that it is a reference"
    BARE_IN_FORMAT = 2, "in {format} a foreign key is a bare number"
    KNOWN_PATTERN = 6, "values of this pattern are links in other fields"
    KNOWN_NAME = 3, "a field of this name leads to {target} elsewhere"
    OTHER_SITE = -8, "{site} may be another site, with ids of its own"
    OTHER_THING = -10, "the text around its values says nothing of {target}"
    IN_SCOPE = 2, "its values name records {where}"
    NAMES_ITS_PARENT = 8, "each record names the {target} that it lies in"
    NAMES_ITSELF = -30, "it mostly names its own record"

    def shown(self, strength: float = 1, **words: object) -> "Sign":
        return Sign(self, strength, words)


ACT = 10
"""From this score on a link is made."""
OFFER = 5
"""From this one it may be a rival to a better one."""
MARGIN = 1
"""By how much the best target must beat one of another class."""


class Sign(NamedTuple):
    """One piece of evidence on a link."""

    kind: NamesAKey
    strength: float
    words: Mapping[str, object]
    """For the gaps in its reason."""

    @property
    def weight(self) -> float:
        return self.kind.weight * self.strength

    @property
    def reason(self) -> str:
        return self.kind.reason.format_map(self.words)
