"""`tree`: makes each node of an embedded tree an entity, with an edge to its parent."""

from collections.abc import Iterator

from squashage.operations.entities import Entity, check_entity, entity_rule
from squashage.operations.operation import Effect, Mark, PerField, Refiner, Text, Vocabulary


class Nodes(Entity, kw_only=True):
    """Entities that lie inside each other."""

    children: Text


class Tree(PerField):
    key = "tree"
    settings = dict[str, Nodes]

    def check(self, refiner: Refiner, field: str, said: Nodes) -> None:
        check_entity(refiner, field, said, said.children)

    def mark(self, field: str, said: Nodes, vocabulary: Vocabulary) -> Iterator[Mark]:
        rule = entity_rule(said, f"tree.{field}", vocabulary, said.children)
        yield Mark.at(field, Effect.TREE, rule)
