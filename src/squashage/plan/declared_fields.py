"""The fields that a class's schema declares, as rules."""

from collections.abc import Iterator

from squashage.plan.rule import Rule


def declared_members(rule: Rule) -> list[Rule]:
    members = [] if rule.is_map else [rule.member(key) for key in rule.view.keys]
    return [member for member in members if not member.dropped]


def all_fields(root: Rule) -> Iterator[tuple[Rule, Rule]]:
    """Each declared field of a class, after the rule of the object that has it."""
    seen = set()
    # In a tree, with the key of its nodes' children, which gives no triple.
    waiting: list[tuple[Rule, str | None]] = [(root, None)]
    for rule, children in waiting:
        if rule.state() in seen or not rule.view.is_described:
            continue
        seen.add(rule.state())
        for member in declared_members(rule):
            if member.path[-1] == children:
                waiting.append((member, children))
            else:
                yield rule, member
                waiting.append((member, member.tree.children if member.tree else None))
        if rule is not root and "array" in rule.view.types:
            waiting.append((rule.item(), children))
        if rule.is_map:
            waiting.append((rule.entry(), None))
