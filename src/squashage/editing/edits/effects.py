"""Reading a trial's report, and refusing what would do harm."""

from collections.abc import Collection, Mapping
from typing import Any

from squashage.editing.workbench import Workbench
from squashage.errors import ConfigError
from squashage.execution import Report
from squashage.model import pointers
from squashage.model.pointers import Steps, keys_in
from squashage.text.names import count, few


def refusal(cause: str, fix: str = "") -> ConfigError:
    return ConfigError("EDIT_REFUSED", cause, fix=fix)


def described(report: Report, name: str) -> Mapping[str, Any]:
    """A class with no records has nothing."""
    found = (one for one in report["description"]["classes"] if one["name"] == name)
    return next(found, {"count": 0, "fields": [], "links": [], "holds": []})


def at(listed: list[dict[str, Any]], steps: Steps) -> list[dict[str, Any]]:
    """Of a description's fields or links. `**` stands for any way there."""
    keys = keys_in(tuple(step for step in steps if not pointers.is_index(step)))
    return [one for one in listed if _is_named(keys, keys_in(pointers.parse(one["field"])))]


def _is_named(pattern: Steps, keys: Steps) -> bool:
    return pattern == keys or any(map(pointers.has_arrived, pointers.left_of(pattern, keys)))


def warned(report: Report, code: str, place: str) -> int:
    """How often, at a class or at one of its fields."""
    fields = {one["code"]: one["fields"] for one in report["warnings"]}.get(code, {})
    return sum(n for name, n in fields.items() if name.replace("/*", "") == place.replace("/*", ""))


def in_short(report: Report, name: str) -> str:
    one = described(report, name)
    identity, label = (" + ".join(one[topic]["fields"]) for topic in ("identity", "label"))
    links = [f"{link['field']} to {few(link['to'], 2)}" for link in one["links"] if link["to"]]
    said = f"{name}: {count(one['count'], 'record')}, identified by {identity or 'their content'}"
    return said + f", called by {label}" * bool(label) + f", with {few(links, 4)}" * bool(links)


def links_kept(bench: Workbench, classes: Collection[str]) -> list[str]:
    """For an edit of these classes that should cost no link. Returns what to say."""
    lost = bench.before["links"]["resolved"] - bench.trial()["links"]["resolved"]
    at_stake = sum(
        link["resolved"]
        for one in bench.before["description"]["classes"]
        for link in one["links"]
        if one["name"] in classes or any(name in classes for name in link["to"])
    )
    if 10 * lost > at_stake:
        cause = f"{lost:,} of the {at_stake:,} links from and to these records would be lost"
        raise refusal(cause, "If that is meant, unlink those fields first.")
    return [f"{count(lost, 'link')} no longer resolve."] if lost > 0 else []


def check_quarantine(bench: Workbench) -> None:
    after = bench.trial()
    failed = after["records"]["quarantined"]
    if failed and (more := failed - bench.before["records"]["quarantined"]) > 0:
        example = after["quarantine"][-1]["example"]
        raise refusal(f"{count(more, 'more record')} would fail, as in: {example}")
