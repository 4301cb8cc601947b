"""Link rules for new fields, for new classes, and for old fields that lead to a new class."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from squashage.config import jsonc
from squashage.config.checking import convert
from squashage.config.enrichment import LinkRule, ReferenceEngine
from squashage.config.jsonc import Noted
from squashage.editing.earlier import Earlier
from squashage.editing.growing_config import GrowingConfig
from squashage.errors import ConfigError
from squashage.linking.reference import Reference
from squashage.model import pointers
from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.rules import RuleWriter
from squashage.survey.profile.keys import Key
from squashage.survey.profile.profile import Profile

_ENGINES = ("enrichment", "entityLink")
_START_OF_A_RULE = re.compile(r'\{\s*"')


def add_links(
    config: GrowingConfig,
    earlier: Earlier,
    profile: Profile,
    identities: Mapping[str, Key | None],
    links: Sequence[Candidate],
) -> None:
    written = [*_live_rules(config), *_commented_rules(config.text)]
    in_old_objects, in_new_objects = [], []
    for link in links:
        field = link.field
        if any(_covers(rule, link) for rule in written):
            continue
        targets = sorted({key.owner for key in link.targets})
        said = f"{field.owner} {pointers.spell(field.steps)} to {', '.join(targets)}"
        if earlier.had(field.owner, field.steps) and earlier.classes.issuperset(targets):
            # Its rule may have been taken out on purpose.
            if link.is_acted_on:
                (rule, *_) = RuleWriter(profile, identities, [link]).rules()
                config.left_alone.append(
                    f"{said} looks like a link, but the field is not new. To link it, add the "
                    f"rule {json.dumps(rule.value, ensure_ascii=False)}"
                )
            continue
        if earlier.had(field.owner, field.steps[:-1]):
            in_old_objects.append(link)
        else:
            in_new_objects.append(link)
        if link.is_acted_on:
            config.added.append(("link", said))
        elif config.takes_comments:
            config.added.append(("doubtful", f"{said}, commented out"))
    rules = RuleWriter(profile, identities, in_old_objects).rules()
    for rule in rules:
        # The object is a node of the graph already, and collapsing would take it away.
        rule.value.pop("collapse", None)
    _add_rules(config, rules + RuleWriter(profile, identities, in_new_objects).rules())


def _add_rules(config: GrowingConfig, rules: list[Noted]) -> None:
    if not config.takes_comments:
        rules = [rule for rule in rules if not rule.doubtful]
    if not rules:
        return
    engines = config.settings.config.enrichment.entity_link
    if isinstance(engines, ReferenceEngine):
        config.add_items((*_ENGINES, "links"), rules)
        return
    for number, one in enumerate(engines if isinstance(engines, list) else ()):
        if isinstance(one, ReferenceEngine):
            config.add_items((*_ENGINES, number, "links"), rules)
            return
    config.add_items(_ENGINES, [{"engine": "reference", "links": rules}])


def _live_rules(config: GrowingConfig) -> Iterator[Reference]:
    for place, engine in config.settings.config.enrichment.engines:
        if isinstance(engine, ReferenceEngine):
            yield from (Reference(rule, place) for rule in engine.links)


def _commented_rules(text: str) -> Iterator[Reference]:
    """The doubtful ones, and those that the user has switched off."""
    comments = "\n".join(jsonc.comments_in(text))
    for start in _START_OF_A_RULE.finditer(comments):
        with suppress(ValueError, ConfigError):
            value, _ = json.JSONDecoder().raw_decode(comments, start.start())
            yield Reference(convert(value, LinkRule, "a comment"), "a comment")


def _covers(rule: Reference, link: Candidate) -> bool:
    if rule.within and link.field.owner not in rule.within:
        return False
    if rule.to and not {key.owner for key in link.targets}.issubset(rule.to):
        return False
    if rule.regex and link.hits and not any(map(rule.regex.search, link.hits)):
        return False
    return _reaches(rule.steps, link.field.steps)


def _reaches(pattern: Steps, field: Steps) -> bool:
    if field[0] == ANY_DEPTH:
        # It lies in a recursive shape, and so at least one step in.
        return pattern == field or _reaches(pattern, (ANY, *field[1:]))
    return any(map(pointers.has_arrived, pointers.left_of(pattern, field)))
