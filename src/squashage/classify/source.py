"""Notes a record's `_source` block as evidence. It proposes no class."""

from collections.abc import Sequence

from squashage.classify.proposal import SOURCE_SEEN, Proposal
from squashage.model.record import Record

NODE = "classify:source"


def source_classifier(record: Record) -> Sequence[Proposal]:
    block = record.data.get("_source")
    if type(block) is not dict:
        return ()
    keys = [key for key in ("target", "plugin", "schemaId") if type(block.get(key)) is str]
    return (Proposal(SOURCE_SEEN, 0, tuple([f"source.{k}={block[k]}" for k in keys]), 1, NODE),)
