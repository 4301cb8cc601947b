"""Choosing a record's subject, once the index has said whether others have it too."""

from squashage.engine.codes import POINTER_FOUND, POINTER_MISSED
from squashage.engine.notebook import Notebook
from squashage.identity.content import content_digest, hashed_subject
from squashage.identity.subjects import Subjects
from squashage.identity.verdicts import Verdict
from squashage.model.pointers import Steps, resolve, spell
from squashage.model.record import Failure, Record
from squashage.model.tally import Note
from squashage.model.values import is_number, text_of
from squashage.ontology.observed import COLLISION, MIXED
from squashage.plan.class_plan import ClassPlan

_ALONE, _SEPARATED, _DUPLICATE_APART = Verdict.ALONE, Verdict.SEPARATED, Verdict.DUPLICATE_APART


def digest_of(record: Record, class_name: str) -> bytes | Failure:
    if record.digest is not None:
        return record.digest
    try:
        return content_digest(class_name, record.data)
    except (TypeError, ValueError, RecursionError) as error:
        message = f"a node put something in the record that is not JSON: {error}"
        return Failure("projection", "VALUE_NOT_JSON", message)


def version_of(record: Record, latest_by: Steps) -> str:
    """Empty if it has none."""
    value = resolve(record.data, latest_by)
    return text_of(value) if type(value) is str or is_number(value) else ""


def inherited(record: Record, verdict: Verdict, copy: int) -> tuple[Verdict, int]:
    """What lies inside a record's exact copy is a copy too, even if it has no identity."""
    if record.inside is None or not record.inside.parent.is_a_copy:
        return verdict, copy
    return verdict if verdict.is_duplicate else Verdict.DUPLICATE, 1


def identify(
    record: Record, of: ClassPlan, verdict: Verdict, copy: int, notebook: Notebook
) -> tuple[str, str] | Failure:
    """The subject, and the IRI that the record's nested nodes are fragments of."""
    subjects: Subjects = of.subjects
    found = subjects.identify(record)
    identity = _identity(record, of, found, verdict, copy, notebook)
    parent = record.as_parent
    if parent is not None and not isinstance(digest := digest_of(record, of.name), Failure):
        parent.class_name, parent.scope = of.name, subjects.scope_of(record, found, digest)
        if verdict.is_duplicate:
            parent.copy, parent.is_a_copy = copy, copy == 1
        if not isinstance(identity, Failure) and verdict is not Verdict.SUPERSEDED:
            parent.subject, parent.anchor = identity
    return identity


def _identity(
    record: Record,
    of: ClassPlan,
    found: tuple[str, str] | None,
    verdict: Verdict,
    copy: int,
    notebook: Notebook,
) -> tuple[str, str] | Failure:
    subjects: Subjects = of.subjects
    own: str = found[1] if found else ""
    collides: bool = verdict is not _ALONE and verdict.is_collision
    if of.latest_by is not None and verdict in (Verdict.LATEST, Verdict.SUPERSEDED):
        code = POINTER_FOUND if version_of(record, of.latest_by) else POINTER_MISSED
        notebook.notes.append(Note(code, path=f"subjectIri.latestBy {spell(of.latest_by)}"))
    is_apart: bool = verdict is _SEPARATED or verdict is _DUPLICATE_APART
    if own and not collides and not is_apart and "#" not in own:
        return own, own
    digest = digest_of(record, of.name)
    if isinstance(digest, Failure):
        return digest
    hashed = hashed_subject(subjects.instances, digest, 1 if verdict.is_duplicate else copy)
    if not own:
        if subjects.width and not verdict.is_duplicate:
            notebook.warn("SUBJECT_MISSING", of.name, record, "")
        return hashed, hashed
    if verdict is Verdict.MIXED:
        notebook.warn(MIXED, of.name, record, own)
    if collides:
        notebook.warn(COLLISION, of.name, record, own)
    if verdict is Verdict.REFUSED:
        message = f"an earlier, different record has the subject <{own}>."
        return Failure("conflicts", COLLISION, message)
    return (hashed if is_apart else own), hashed
