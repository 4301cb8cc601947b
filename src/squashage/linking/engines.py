"""The run's link engines, compiled from its config."""

from collections import defaultdict

from squashage.config.enrichment import HrefEngine, ReferenceEngine
from squashage.config.settings import Settings
from squashage.linking.href import HrefReconciler
from squashage.linking.prose import ProseLinker
from squashage.linking.reference import Reference
from squashage.model.pointers import Steps, keys_in, parse, without_last_stars
from squashage.model.reachable import reachable
from squashage.rdf.namespaces import expand
from squashage.text.names import class_name


class Engines:
    """Each kind of engine, in the order of the config."""

    def __init__(self, settings: Settings) -> None:
        self.references: list[Reference] = []
        self.hrefs: list[HrefReconciler] = []
        self.prose: list[ProseLinker] = []
        self.exceptions: dict[str, set[Steps]] = defaultdict(set)
        """By class, the keys to each field in which no rule makes a link."""
        for place, engine in settings.config.enrichment.engines:
            if isinstance(engine, ReferenceEngine):
                for name, fields in engine.exceptions.items():
                    self.exceptions[class_name(name)].update(keys_in(parse(one)) for one in fields)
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
        onward = [rule for rule in self.references if rule.by and not rule.predicate]

        def led_to(field: tuple[str, Steps]) -> list[tuple[str, Steps]]:
            """A field of no class stands for that of any."""
            return [
                (target, without_last_stars(rule.by[-1]))
                for rule in onward
                if without_last_stars(rule.steps) == field[1]
                if not field[0] or not rule.within or field[0] in rule.within
                for target in rule.to or [""]
            ]

        return [
            steps
            for steps in {without_last_stars(rule.steps) for rule in onward}
            if {(class_name, steps), ("", steps)}
            & {*reachable(led_to((class_name, steps)), led_to)}
        ]

    def switch_off(self) -> None:
        self.references, self.hrefs, self.prose = [], [], []

    def __bool__(self) -> bool:
        return bool(self.references or self.hrefs or self.prose)

    @property
    def mint(self) -> bool:
        return any(rule.mints for rule in self.references)
