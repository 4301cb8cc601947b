"""The survey's questions, the weight of every sign, and the one way to add them up.

A point is about one bit of surprise. A negative weight speaks against.
"""

from collections.abc import Mapping
from enum import Enum, IntEnum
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
    HOLDS_LISTS = 3, "they have lists of objects"
    HOLDS_THINGS = 16, "they hold things"
    REFERRED_TO = 6, "other fields have their keys"
    ALL_THERE_IS = 9, "they are all that the file holds, but for a heading"
    FULLER = 6, "they say more than their parent"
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

    def reasons(self, side: int = 1) -> str:
        """Those for, or with -1 those against. The weightiest come first."""
        points = {sign: side * sign.weight * strength for sign, strength in self.strengths.items()}
        ranked = sorted(points, key=lambda sign: -points[sign])
        return "; ".join(sign.reason for sign in ranked if sign.reason and points[sign] >= 1)


def rising(value: float, low: float, high: float) -> float:
    """0 up to `low`, 1 from `high` on, and a slope between, so that no count is a cliff."""
    return min(max((value - low) / (high - low), 0), 1)


class Weight(IntEnum):
    """For the signs in `evidence/`, which ask whether a field names a key."""

    SLIGHT = 1
    SOME = 2
    FAIR = 3
    GOOD = 6
    STRONG = 8
    ENOUGH = 10
    CONCLUSIVE = 12


ACT = 10
"""From this score on a link is made."""
OFFER = 5
"""From this one it is written as a comment, for the user to decide."""
MARGIN = 1
"""By how much the best target must beat one of another class."""


class Sign(NamedTuple):
    """One piece of evidence on a link."""

    weight: float
    reason: str
    names_the_class: bool = False
    """It says what class a value is of even if no record has that key."""
