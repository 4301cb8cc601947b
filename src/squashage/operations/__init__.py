"""What a refinement can say, a file for each. docs/architecture.md shows how to add one."""

from squashage.operations.add import Add
from squashage.operations.array_enum_iri import ArrayEnumIri
from squashage.operations.closed_enum import ClosedEnum, OpenVocabulary
from squashage.operations.datatype import Datatype
from squashage.operations.drop import Drop
from squashage.operations.entities import Entities
from squashage.operations.inverse_of import InverseOf
from squashage.operations.item_key import ItemKey
from squashage.operations.labels import RdfsComment, RdfsLabel
from squashage.operations.language import Language
from squashage.operations.maps import Map, Record
from squashage.operations.no_value import NoValue
from squashage.operations.operation import Operation
from squashage.operations.ordered import Ordered, Unordered
from squashage.operations.parents import Parents, ParentsBase
from squashage.operations.predicate_override import PredicateOverride
from squashage.operations.promote_iri import PromoteIri
from squashage.operations.provenance_iri import ProvenanceIri
from squashage.operations.range import Range
from squashage.operations.rename import Rename
from squashage.operations.skolem_subject import SkolemSubject
from squashage.operations.subject_iri_policy import SubjectIriPolicy
from squashage.operations.tree import Tree
from squashage.operations.value_iris import ValueIris

# They are applied in this order. Where two ask for one effect at a field, the earlier wins.
OPERATIONS: tuple[Operation, ...] = (
    Drop(),
    Rename(),
    ClosedEnum(),
    OpenVocabulary(),
    PromoteIri(),
    Range(),
    RdfsLabel(),
    RdfsComment(),
    SubjectIriPolicy(),
    ArrayEnumIri(),
    ProvenanceIri(),
    PredicateOverride(),
    InverseOf(),
    SkolemSubject(),
    Parents(),
    ParentsBase(),
    Ordered(),
    Unordered(),
    Map(),
    Record(),
    Entities(),
    Tree(),
    ItemKey(),
    NoValue(),
    ValueIris(),
    Datatype(),
    Language(),
    Add(),
)
WARNINGS = {code: text for one in OPERATIONS for code, text in one.warnings.items()}
