"""Edits that make a link, or take one away."""

from typing import Any

from squashage.config.jsonc import Noted
from squashage.editing.class_lines import POLICY, ClassLines, Line
from squashage.editing.edits.effects import at, described, refusal
from squashage.editing.edits.families import family_of
from squashage.editing.edits.fields import field_of
from squashage.editing.link_rules import LinkRules
from squashage.editing.new_classes import stored_identities
from squashage.editing.workbench import Workbench
from squashage.execution import Report
from squashage.model import pointers
from squashage.model.pointers import Steps, keys_in
from squashage.survey.evidence import Case
from squashage.survey.guesses import as_typed
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.rules import RuleWriter
from squashage.survey.links.search import Search
from squashage.survey.links.weighing import weigh
from squashage.survey.profile.extracts import PARENT
from squashage.survey.profile.lists_in_texts import split_at_any_separator
from squashage.survey.profile.profile import Profile
from squashage.text.names import few


def link(bench: Workbench, class_name: str, typed: str, to: str, by: str | None) -> list[str]:
    """`to` may list several classes, with commas. How a value names its target is worked out."""
    project, rules = bench.project, LinkRules(bench.project.config)
    lines, steps = field_of(bench, class_name, typed)
    named = [to] if to in project.classes else to.split(",")
    targets = [name for one in named for name in family_of(bench, one)]
    key = ClassLines(project, targets[0]).field(by) if by else None
    rules.unlink(lines.name, steps)
    rules.allow(lines.name, steps)
    plain = {"from": pointers.spell(steps), "in": [lines.name], "to": targets}
    written: list[Any] = [plain | {"by": pointers.spell(key)} if key else plain]
    with bench.profile() as profile:
        if found := _best_way(profile, lines.name, steps, set(targets), key):
            steps = found.field.steps
            written = RuleWriter(profile, stored_identities(project, profile), [found]).rules()
            _make_room(lines, found, written)
            if len(written) == 1 and "to" in written[0].value:
                # The sample may have missed some of the classes.
                written[0].value["to"] = targets
    rules.add(written, first=True)
    if lines.policy.get("from") == pointers.spell(steps) and not lines.policy.get("fallback"):
        # Only the fields of an identity that is a list may be links too.
        lines.document.put([POLICY], lines.policy | {"from": [pointers.spell(steps)]})
    project.guesses.answer("link", lines.name, as_typed(steps))
    place, links = f"{lines.name} {as_typed(steps)}", _links_at(bench.trial(), lines.name, steps)
    resolved = sum(one["resolved"] for one in links if not set(targets).isdisjoint(one["to"]))
    if not resolved:
        way = f"its {pointers.spell(key)}" if key else "its identity, or by any other key"
        fix = "Check the class, or name the target's field with --by."
        raise refusal(f"no value of {place} names a {' or '.join(targets)} by {way}", fix)
    references = sum(one["references"] for one in links)
    return [f"{place} now links to {few(targets, 4)}: {resolved:,} of {references:,} resolve."]


def _best_way(
    profile: Profile, owner: str, steps: Steps, targets: set[str], by: Steps | None
) -> Candidate | None:
    """The field may be a stub, and its values may have text around their keys."""
    keys = keys_in(steps)
    own = [one for one in profile.fields if one.owner == owner]
    fields = [one for one in own if keys_in(one.steps) in (keys, (*keys, one.keys[-1]))]
    lists = [parts for one in fields for parts in split_at_any_separator(one)]
    profile.fields += lists
    search = Search(profile)
    ways = [
        way
        for field in (*fields, *lists)
        for way in search.candidates(field)
        if targets.issuperset(key.owner for key in way.targets)
        if by is None or all(keys_in(key.steps) == keys_in(by) for key in way.targets)
    ]
    weigh(ways, Case(profile))
    fitting = [
        way
        for way in ways
        if way.signs and (way.others or way.target.within[:1] in ((), (PARENT,)))
    ]
    return max(
        fitting,
        key=lambda way: (round(way.share, 1), not way.field.separator, way.score),
        default=None,
    )


def _make_room(lines: ClassLines, found: Candidate, rules: list[Noted]) -> None:
    field = found.field
    if field.is_of_keys:
        lines.put(Line("map", field.steps))
    elif any("collapse" in rule.value for rule in rules):
        lines.take(field.steps[:-1], "entities")


def unlink(bench: Workbench, class_name: str, typed: str) -> list[str]:
    lines, steps = field_of(bench, class_name, typed)
    place, rules = f"{lines.name} {as_typed(steps)}", LinkRules(bench.project.config)
    before = _links_at(bench.before, lines.name, steps)
    if not rules.unlink(lines.name, steps):
        known = [one["field"] for one in described(bench.before, lines.name)["links"]]
        raise refusal(f"{place} is no link", f"Its links are {few(known, 8)}." if known else "")
    bench.project.guesses.answer("unlink", lines.name, as_typed(steps))
    if at(described(bench.trial(), lines.name)["links"], steps):
        fix = "Change enrichment.entityLink in the config by hand."
        raise refusal(f"{place} would still be a link, by a rule for many fields", fix)
    edges = sum(one["resolved"] for one in before)
    return [f"{place} is no link now: {edges:,} edges are plain values again."]


def _links_at(report: Report, owner: str, steps: Steps) -> list[dict[str, Any]]:
    """A stub's link is counted at the stub."""
    links = described(report, owner)["links"]
    return at(links, steps) or at(links, pointers.without_last_stars(steps)[:-1])
