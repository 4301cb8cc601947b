"""The run's link engines, compiled from its config."""

from squashage.config.enrichment import HrefEngine, ReferenceEngine
from squashage.config.settings import Settings
from squashage.linking.href import HrefReconciler
from squashage.linking.prose import ProseLinker
from squashage.linking.reference import Reference
from squashage.model.pointers import Steps, parse, without_last_stars
from squashage.rdf.namespaces import expand


class Engines:
    """Each kind of engine, in the order of the config."""

    def __init__(self, settings: Settings) -> None:
        self.references: list[Reference] = []
        self.hrefs: list[HrefReconciler] = []
        self.prose: list[ProseLinker] = []
        for place, engine in settings.config.enrichment.engines:
            if isinstance(engine, ReferenceEngine):
                self.references += [
                    Reference(rule, f"{place}.links[{n}]") for n, rule in enumerate(engine.links)
                ]
            elif isinstance(engine, HrefEngine):
                self.hrefs.append(HrefReconciler(engine, settings.prefixes, place))
            else:
                self.prose.append(ProseLinker(engine, settings.prefixes, place))
        for rule in self.references:
            if rule.predicate and ":" in rule.predicate:
                expand(rule.predicate, settings.prefixes, f"{rule.place}.predicate")

    def circles(self, class_name: str) -> list[Steps]:
        """Its fields from which rules lead back to them. As links, none would keep the value."""
        onward = [rule for rule in self.references if rule.by[:1] == "/" and not rule.predicate]

        def comes_back(field: Steps) -> bool:
            reached = [(class_name, field)]
            for name, steps in reached:
                for rule in onward:
                    is_from_there = not name or not rule.within or name in rule.within
                    if is_from_there and without_last_stars(rule.steps) == steps:
                        by = without_last_stars(parse(rule.by))
                        if by == field and (not rule.to or class_name in rule.to):
                            return True
                        reached += [(to, by) for to in rule.to or [""] if (to, by) not in reached]
            return False

        return list(filter(comes_back, {without_last_stars(rule.steps) for rule in onward}))

    def switch_off(self) -> None:
        self.references, self.hrefs, self.prose = [], [], []

    def __bool__(self) -> bool:
        return bool(self.references or self.hrefs or self.prose)

    @property
    def mint(self) -> bool:
        return any(rule.mints for rule in self.references)
