"""Which nodes stand alone in the viewer, and which are parts of one of those."""

import re
from itertools import chain

from squashage.rdf.namespaces import CORE
from squashage.viewer.statements import BLANK, TYPE, Statements

THING = CORE + "Thing"
DEEPEST = 100
"""A part below this depth stands alone, so that no chain of nodes overflows a stack."""

_HASHED = re.compile(r"record/[0-9a-f]{20}$")


def has_path(node: str) -> bool:
    return "#/" in node or "#~" in node


def _is_part(node: str, statements: Statements) -> bool:
    if THING in statements.about[node].get(TYPE, ()):
        return False
    if has_path(node) or node.startswith(BLANK):
        return True
    # A vocabulary term has a fragment too, but nothing describes what comes before it.
    stem, fragment_mark, _ = node.partition("#")
    return bool(fragment_mark) and (stem in statements.about or bool(_HASHED.search(stem)))


def owners(statements: Statements) -> dict[str, str]:
    """For every described node, the node that it is shown in: itself, if it stands alone."""
    about = statements.about
    owner = {node: node for node in about if not _is_part(node, statements)}
    standing = frozenset(owner)
    unclaimed = about.keys() - standing

    def claim_parts(root: str) -> None:
        level = [root]
        for _ in range(DEEPEST):
            objects = chain.from_iterable(about[parent].values() for parent in level)
            reached = unclaimed.intersection(chain.from_iterable(objects))
            level = []
            for node in reached:
                # An inverse property can point into another record.
                stem = node.partition("#")[0]
                if stem == root or stem not in standing or root not in standing:
                    owner[node] = root
                    level.append(node)
            unclaimed.difference_update(level)
            if not level:
                return

    for root in list(owner):
        claim_parts(root)
    for node in about:
        if node in unclaimed:
            unclaimed.remove(node)
            owner[node] = node
            claim_parts(node)
    return owner
