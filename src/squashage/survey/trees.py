"""A tree that many records each embed a part of, such as a museum's subject headings."""

from collections.abc import Iterator, Sequence
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.model.values import encode_sorted, key_text
from squashage.schemas.summary import Summary
from squashage.survey.entities import name_of
from squashage.survey.labels import label_key
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.places import place_at
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Column


def find_trees(profile: Profile, owner: str, links: Sequence[Candidate]) -> dict[str, Any]:
    """The class's refinement's `tree`."""
    root = profile.roots[owner]
    linked = {link.field.holder for link in links}
    found: dict[Steps, dict[str, Any]] = {}
    for steps in sorted(profile.store.embedded_paths(owner), key=len):
        field, id_key = pointers.without_last_stars(steps[:-1]), steps[-1]
        node, name = place_at(root, steps[:-1]), name_of(steps, profile.singulars)
        is_inside_one = any(field[: len(tree)] == tree for tree in found)
        if node is None or node in linked or not name or name in profile.roots or is_inside_one:
            continue
        children = _children_key(node, id_key)
        if children is None or not profile.store.sharing([Column(owner, steps)]).recurring:
            continue
        tops = [
            top for one in profile.examples(owner) for top in pointers.find_all(one.data, field)
        ]
        if _ids_name_one_thing(tops, id_key, children):
            found[field] = {"class": name, "children": children, "from": [pointers.spell([id_key])]}
            if label := label_key(node):
                found[field]["label"] = pointers.spell([label])
    return {pointers.spell(field): tree for field, tree in found.items()}


def _children_key(node: Summary, id_key: str) -> str | None:
    """The one array whose items have the node's keys, but perhaps for that array itself."""
    arrays = [
        key
        for key, field in node.fields.items()
        if field.items and id_key in field.items.fields
        if field.items.fields.keys() | {key} == node.fields.keys()
    ]
    return arrays[0] if len(arrays) == 1 else None


def _ids_name_one_thing(tops: list[Any], id_key: str, children: str) -> bool:
    """And below the top too, some recur. Ids that restart in each record or level do neither."""
    contents: dict[str | None, bytes] = {}
    recurs = False
    for node, depth in _nodes(tops, children, 0):
        key = key_text(node.get(id_key))
        content = encode_sorted({name: value for name, value in node.items() if name != children})
        recurs = recurs or (depth > 0 and key in contents)
        if key is None or contents.setdefault(key, content) != content or len(node) < 2:
            return False
    return recurs


def _nodes(value: Any, children: str, depth: int) -> Iterator[tuple[dict[str, Any], int]]:
    if type(value) is list:
        for item in value:
            yield from _nodes(item, children, depth)
    elif type(value) is dict:
        yield value, depth
        yield from _nodes(value.get(children), children, depth + 1)
