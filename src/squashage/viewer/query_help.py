"""What the query box knows of a graph: the terms that it completes, and a query to start from."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from squashage.rdf.namespaces import RDF, Names, local_name
from squashage.viewer.classes import Group
from squashage.viewer.statements import LABEL, TYPE, Statements

_CLASSES_IN_THE_EXAMPLE = 3


class _Step(NamedTuple):
    """A class of the example, and how the earlier one at `source` leads to it."""

    source: int | None
    predicate: str
    iri: str


class QueryHelp:
    """Counts what each class's records have, and where that leads."""

    def __init__(
        self, statements: Statements, group_of: Mapping[str, Group], prefixes: Mapping[str, str]
    ) -> None:
        self._names = Names(prefixes)
        self._predicates = sorted(p for p in statements.predicates if not p.startswith(f"{RDF}_"))
        self._sizes = Counter(group.iri for group in group_of.values() if group.iri)
        self._uses: dict[str, Counter[str]] = defaultdict(Counter)
        self._links: Counter[tuple[str, str, str]] = Counter()
        for root, group in group_of.items():
            about = statements.about[root] if group.iri else {}
            self._uses[group.iri].update(about.keys())
            for predicate, terms in about.items():
                target = group_of.get(terms[0]) if isinstance(terms[0], str) else None
                if target is not None and target.iri and predicate != TYPE:
                    self._links[group.iri, predicate, target.iri] += 1

    def _spelt(self, iri: str) -> str:
        short = self._names.shorten(iri) or f"<{iri}>"
        return short.removeprefix("vocab") if short.startswith("vocab:") else short

    def for_page(self) -> dict[str, Any]:
        holders, targets = defaultdict(list), defaultdict(list)
        for iri, _ in self._sizes.most_common():
            for predicate in self._uses[iri]:
                holders[predicate].append(self._spelt(iri))
        for (_, predicate, target), _ in self._links.most_common():
            targets[predicate].append(self._spelt(target))
        return {
            "classes": [
                {"term": self._spelt(iri), "size": n} for iri, n in self._sizes.most_common()
            ],
            "fields": [
                {"term": self._spelt(iri), "of": holders[iri], "to": [*dict.fromkeys(targets[iri])]}
                for iri in self._predicates
                if iri != TYPE and not iri.endswith(":seq")
            ],
            "example": self._example(),
        }

    def _joined(self, first: str) -> list[_Step]:
        """A class, and others that most of its records lead to. The commonest links come first."""
        steps = [_Step(None, "", first)]
        for at, step in enumerate(steps):
            for (iri, predicate, target), count in self._links.most_common():
                is_usual = iri == step.iri and 2 * count > self._sizes[iri]
                if is_usual and all(one.iri != target for one in steps):
                    steps.append(_Step(at, predicate, target))
                if len(steps) == _CLASSES_IN_THE_EXAMPLE:
                    return steps
        return steps

    def _example(self) -> str:
        choices = [self._joined(iri) for iri, _ in self._sizes.most_common(20)]
        if not choices:
            return "SELECT * WHERE {\n  ?subject ?predicate ?object .\n}\nLIMIT 100"
        steps = max(choices, key=len)
        names = [_variable(step.iri) for step in steps]
        names = [f"{one}{n + 1}" if names.count(one) > 1 else one for n, one in enumerate(names)]
        lines, columns = [], []
        for at, (step, name) in enumerate(zip(steps, names, strict=True)):
            is_labelled = self._uses[step.iri][LABEL] == self._sizes[step.iri]
            columns += [name, f"{name}Label"] if is_labelled else [name]
            said = [] if at else [f"a {self._spelt(step.iri)}"]
            said += [f"rdfs:label {name}Label"] if is_labelled else []
            for other, target in zip(steps, names, strict=True):
                said += [f"{self._spelt(other.predicate)} {target}"] if other.source == at else []
            lines += [f"  {name} {' ; '.join(said)} ."] if said else []
        return "\n".join([f"SELECT {' '.join(columns)} WHERE {{", *lines, "}", "LIMIT 100"])


def _variable(iri: str) -> str:
    name = re.sub(r"[^A-Za-z0-9]", "", local_name(iri)) or "thing"
    return f"?{name[0].lower()}{name[1:]}"
