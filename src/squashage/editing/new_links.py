"""Link rules for new fields, for new classes, and for old fields that lead to a new class."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from squashage.config import jsonc
from squashage.config.checking import convert
from squashage.config.enrichment import LinkRule, ReferenceEngine
from squashage.editing.additions import Additions
from squashage.editing.class_lines import ClassLines
from squashage.editing.earlier import Earlier
from squashage.editing.link_rules import LinkRules, reaches
from squashage.editing.project import Project
from squashage.errors import ConfigError
from squashage.linking.reference import Reference
from squashage.model import pointers
from squashage.survey.doubts.gathering import add_link_guesses
from squashage.survey.guesses import as_typed
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.choice import Links
from squashage.survey.links.rules import RuleWriter
from squashage.survey.profile.keys import Key
from squashage.survey.profile.profile import Profile

_START_OF_A_RULE = re.compile(r'\{\s*"')


def add_links(
    project: Project,
    earlier: Earlier,
    profile: Profile,
    identities: Mapping[str, Key | None],
    links: Links,
    told: Additions,
) -> None:
    """A link in an old field becomes a doubt, as its rule may have been taken out on purpose."""
    rules = LinkRules(project.config)
    live = list(_live_rules(project))
    written = [*live, *_commented_rules(project.config.text)]
    in_old_objects, in_new_objects, ruled, offered = (list[Candidate]() for _ in range(4))
    for link in (*links.made, *links.offered):
        field, targets = link.field, sorted({key.owner for key in link.targets})
        is_old = earlier.had(field.owner, field.steps) and earlier.classes.issuperset(targets)
        if _is_ruled_out(project, link):
            continue
        if not link.is_acted_on:
            offered += [link] * (not is_old or not project.had_guesses)
        elif any(_covers(rule, link) for rule in written):
            is_unexplained = not is_old or not project.had_guesses
            ruled += [link] * (is_unexplained and any(_covers(rule, link) for rule in live))
        elif is_old:
            offered.append(link)
            link.doubt = "the field is not new, and has no rule"
        else:
            is_in_an_old_object = earlier.had(field.owner, field.steps[:-1])
            (in_old_objects if is_in_an_old_object else in_new_objects).append(link)
            said = f"{field.owner} {pointers.spell(field.steps)} to {', '.join(targets)}"
            told.added.append(("link", said))
    for_old_objects = RuleWriter(profile, identities, in_old_objects).rules()
    for rule in for_old_objects:
        # The object is a node of the graph already, and collapsing would take it away.
        rule.value.pop("collapse", None)
    rules.add(for_old_objects + RuleWriter(profile, identities, in_new_objects).rules())
    add_link_guesses(project.guesses, Links([*in_old_objects, *in_new_objects, *ruled], offered))


def _is_ruled_out(project: Project, link: Candidate) -> bool:
    """By its user, who has dropped the field, or said what it names."""
    owner, steps = link.field.owner, link.field.steps
    is_dropped = owner in project.classes and ClassLines(project, owner).is_dropped(steps)
    return is_dropped or project.guesses.is_settled(["edit", "link", owner, as_typed(steps)])


def _live_rules(project: Project) -> Iterator[Reference]:
    for place, engine in project.settings.config.enrichment.engines:
        if isinstance(engine, ReferenceEngine):
            yield from (Reference(rule, place) for rule in engine.links)


def _commented_rules(text: str) -> Iterator[Reference]:
    """Those that the user has switched off."""
    comments = "\n".join(comment[2:] for comment in jsonc.comments_in(text))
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
    return reaches(rule.steps, link.field.steps)
