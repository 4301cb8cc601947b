"""The config's link rules, while classes and fields change around them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from squashage.config.jsonc import Noted
from squashage.config.section import as_list
from squashage.editing.class_lines import inside, lies_in
from squashage.editing.document import Document
from squashage.model import pointers
from squashage.model.pointers import ANY, ANY_DEPTH, Steps, keys_in

_ENGINES = ("enrichment", "entityLink")
Keys = tuple[str | int, ...]


class Rule(NamedTuple):
    """One rule, and where the config has it."""

    keys: Keys
    said: dict[str, Any]

    @property
    def fields(self) -> list[Steps]:
        """The last is the link."""
        return list(map(pointers.parse, as_list(self.said["from"])))

    def classes(self, key: str) -> list[str]:
        """Under `in` or `to`. None stands for all."""
        return as_list(self.said.get(key))

    def applies_to(self, owner: str) -> bool:
        return owner in (self.classes("in") or [owner])


def reaches(pattern: Steps, field: Steps) -> bool:
    if field[0] == ANY_DEPTH:
        # It lies in a recursive shape, and so at least one step in.
        return pattern == field or reaches(pattern, (ANY, *field[1:]))
    return any(map(pointers.has_arrived, pointers.left_of(pattern, field)))


def _for_one_of_its_places(rule: Rule, place: Steps, heir: str) -> list[dict[str, Any]]:
    """A copy of a rule such as `/events/*/*/player`, for the records made of `/events/goals`."""
    *others, pattern = rule.fields
    rests = () if others or ANY_DEPTH in pattern else sorted(pointers.left_of(pattern, place))
    ways = [inside(rest, ()) for rest in rests if keys_in(rest)]
    said = {key: value for key, value in rule.said.items() if key != "collapse"}
    return [
        (rule.said if keys_in(way)[1:] else said) | {"from": pointers.spell(way), "in": [heir]}
        for way in ways
    ]


class LinkRules:
    """Those of all its `reference` engines."""

    def __init__(self, config: Document) -> None:
        self._config = config

    def all(self) -> list[Rule]:
        """The last first, so that to remove one moves none that is still to come."""
        return [
            Rule((*engine, "links", number), said)
            for engine in self._engines()
            for number, said in enumerate(self._config.get(*engine, "links"))
        ][::-1]

    def add(self, rules: Sequence[Noted | dict[str, Any]], *, first: bool = False) -> None:
        if rules:
            self._config.add_items((*self._first_engine(), "links"), list(rules), first=first)

    def unlink(self, owner: str, field: Steps) -> bool:
        """Whether any rule made a link there. A stub stands for its key."""
        found = False
        for rule in self.all():
            pattern = rule.fields[-1]
            ways = [field, (*field, ANY)]
            ways += [(*way, pattern[-1]) for way in ways if "collapse" in rule.said]
            way = next((way for way in ways if reaches(pattern, way)), None)
            if way is None or not rule.applies_to(owner) or self.is_excepted(owner, way):
                continue
            found = True
            if rule.classes("in") and keys_in(pattern) == keys_in(way):
                self._replace_class(rule, "in", owner, [])
            else:
                self._except(owner, way)
        return found

    def is_linked(self, owner: str, field: Steps) -> bool:
        """By a rule that names the field."""
        rules = (rule for rule in self.all() if rule.applies_to(owner))
        return any(keys_in(rule.fields[-1]) == keys_in(field) for rule in rules)

    def is_excepted(self, owner: str, field: Steps) -> bool:
        return any(keys_in(steps) == keys_in(field) for _, steps in self._exceptions(owner))

    def allow(self, owner: str, field: Steps) -> list[Steps]:
        """Removes the exceptions at or inside a field, and returns them."""
        found = [one for one in self._exceptions(owner) if lies_in(one[1], field)]
        for keys, _ in reversed(found):
            self._config.remove(keys, with_holder=True)
            if not self._config.get(*keys[:-2]):
                self._config.remove(keys[:-2])
        return [steps for _, steps in found]

    def replace_class(
        self, old: str, new: Sequence[str], keys: Sequence[str] = ("in", "to")
    ) -> None:
        """With none, its rules go."""
        for key in keys:
            for rule in self.all():
                self._replace_class(rule, key, old, new)
        for steps in self.allow(old, ()):
            for name in new:
                self._except(name, steps)

    def move(self, owner: str, place: Steps, heir: str, lead: Steps | None) -> None:
        """The rules inside `place` become the heir's, inside `lead`. With `None` they go."""
        for steps in self.allow(owner, place):
            if lead is not None and inside(steps, place):
                self._except(heir, (*lead, *inside(steps, place)))
        moved = []
        for rule in self.all():
            if not rule.applies_to(owner):
                continue
            if not lies_in(rule.fields[-1], place):
                moved += _for_one_of_its_places(rule, place, heir) if lead == () else []
                continue
            self._replace_class(rule, "in", owner, [])
            ways = [inside(one, place) for one in rule.fields if lies_in(one, place)]
            if lead is not None and len(ways) == len(rule.fields) and all(ways):
                fields = [pointers.spell((*lead, *way)) for way in ways]
                said = rule.said | {"from": fields if fields[1:] else fields[0], "in": [heir]}
                if len(keys_in((*lead, *ways[-1]))) == 1:
                    # A record cannot be a stub.
                    said.pop("collapse", None)
                moved.append(said)
        self.add(moved[::-1])

    def copy(self, owner: str, heir: str, lead: Steps) -> None:
        """Gives the heir all of a class's own rules, for the same fields inside `lead`."""
        for _, steps in list(self._exceptions(owner)):
            self._except(heir, (*lead, *steps))
        copies = []
        for rule in reversed(self.all()):
            if rule.applies_to(owner) and rule.fields[-1][0] != ANY:
                fields = [pointers.spell((*lead, *steps)) for steps in rule.fields]
                copies.append(
                    rule.said | {"from": fields if fields[1:] else fields[0], "in": [heir]}
                )
        self.add(copies)

    def keep_finding(self, target: str, by: list[str]) -> None:
        """The rules that look for a class by its identity go on looking in these fields."""
        added = []
        for rule in self.all():
            to, said = rule.classes("to"), rule.said
            if said.get("by") or said.get("byFile") or target not in (to or [target]):
                continue
            if len(by) != len(rule.fields):
                continue
            if to == [target]:
                self._config.put((*rule.keys, "by"), by if by[1:] else by[0])
                self._config.remove((*rule.keys, "onDangling"))
                continue
            self._replace_class(rule, "to", target, [])
            kept = {key: value for key, value in said.items() if key != "onDangling"}
            added.append(kept | {"to": [target], "by": by if by[1:] else by[0]})
        self.add(added[::-1], first=True)

    def _replace_class(self, rule: Rule, key: str, old: str, new: Sequence[str]) -> None:
        if old in rule.classes(key):
            names = [n for name in rule.classes(key) for n in (new if name == old else [name])]
            if names:
                self._config.put((*rule.keys, key), list(dict.fromkeys(names)))
            else:
                self._config.remove(rule.keys)

    def _except(self, owner: str, field: Steps) -> None:
        if not self.is_excepted(owner, field):
            keys = (*self._first_engine(), "except", owner)
            self._config.add_items(keys, [pointers.spell(pointers.without_last_stars(field))])

    def _exceptions(self, owner: str) -> Iterator[tuple[Keys, Steps]]:
        for engine in self._engines():
            for number, field in enumerate(self._config.get(*engine, "except", owner) or ()):
                yield (*engine, "except", owner, number), pointers.parse(field)

    def _engines(self) -> list[Keys]:
        given = self._config.get(*_ENGINES)
        places: list[Keys] = [_ENGINES]
        if isinstance(given, list):
            places = [(*_ENGINES, number) for number in range(len(given))]
        return [keys for keys in places if self._config.get(*keys, "engine") == "reference"]

    def _first_engine(self) -> Keys:
        if not self._engines():
            engine = {"engine": "reference", "links": []}
            if self._config.get(*_ENGINES) is None:
                self._config.put(_ENGINES, engine)
            else:
                self._config.add_items(_ENGINES, [engine])
        return self._engines()[0]
