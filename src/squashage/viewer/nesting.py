"""Which nodes stand alone in the viewer, and which are parts of one of those."""

import re

from squashage.rdf.namespaces import CORE
from squashage.viewer.statements import BLANK, Statements

THING = CORE + "Thing"
DEEPEST = 100
"""A part below this depth stands alone, so that no chain of nodes overflows a stack."""

_HASHED = re.compile(r"record/[0-9a-f]{20}$")


def has_path(node: str) -> bool:
    return "#/" in node or "#~" in node


def _is_part(node: str, statements: Statements) -> bool:
    stem, fragment_mark, _ = node.partition("#")
    # A vocabulary term has a fragment too, but nothing describes what comes before it.
    looks_nested = node.startswith(BLANK) or (
        bool(fragment_mark) and (has_path(node) or stem in statements or bool(_HASHED.search(stem)))
    )
    return looks_nested and THING not in statements.types(node)


def owners(statements: Statements) -> dict[str, str]:
    """For every described node, the node that it is shown in: itself, if it stands alone."""
    owner = {node: node for node in statements.subjects() if not _is_part(node, statements)}
    standing = frozenset(owner)

    def claim_parts(root: str) -> None:
        level = [root]
        for _ in range(DEEPEST):
            reached = [node for parent in level for node in statements.nodes_from(parent)]
            level = []
            for node in reached:
                if node in owner or node not in statements:
                    continue
                # An inverse property can point into another record.
                stem = node.partition("#")[0]
                if stem == root or stem not in standing or root not in standing:
                    owner[node] = root
                    level.append(node)
            if not level:
                return

    for root in list(owner):
        claim_parts(root)
    for node in statements.subjects():
        if node not in owner:
            owner[node] = node
            claim_parts(node)
    return owner
