"""Choosing a record's subject, once the index has said whether others have it too."""

from squashage.engine.notebook import Notebook
from squashage.identity.content import content_digest, hashed_subject
from squashage.identity.subjects import Subjects
from squashage.identity.verdicts import Verdict
from squashage.model.record import Failure, Record
from squashage.ontology.observed import MERGED, MIXED
from squashage.plan.plan import ClassPlan
from squashage.plan.rule import WITH_DOTS
from squashage.rdf.iris import has_dot_segment

_ALONE = Verdict.ALONE


def digest_of(record: Record, class_name: str) -> bytes | Failure:
    try:
        return content_digest(class_name, record.data)
    except (TypeError, ValueError, RecursionError) as error:
        message = f"a node put something in the record that is not JSON: {error}"
        return Failure("projection", "VALUE_NOT_JSON", message)


def identify(
    record: Record, of: ClassPlan, verdict: Verdict, notebook: Notebook
) -> tuple[str, str] | Failure:
    """The subject, and the IRI that the record's nested nodes are fragments of."""
    subjects: Subjects = of.subjects
    found = subjects.identify(record.data)
    own: str = found[1] if found else ""
    if "/." in own and has_dot_segment(own):
        notebook.warn(WITH_DOTS, of.name, record, own)
    collides: bool = verdict is not _ALONE and verdict.is_collision
    if own and not collides and "#" not in own:
        return own, own
    digest = digest_of(record, of.name)
    if isinstance(digest, Failure):
        return digest
    hashed = hashed_subject(subjects.instances, digest)
    if not own:
        if subjects.fields and verdict is not Verdict.DUPLICATE:
            notebook.warn("SUBJECT_MISSING", of.name, record, "")
        return hashed, hashed
    if verdict is Verdict.MIXED:
        notebook.warn(MIXED, of.name, record, own)
    if collides:
        notebook.warn(MERGED, of.name, record, own)
    if verdict is Verdict.REFUSED:
        message = f"an earlier, different record has the subject <{own}>."
        return Failure("conflicts", MERGED, message)
    return (hashed if verdict is Verdict.SEPARATED else own), hashed
