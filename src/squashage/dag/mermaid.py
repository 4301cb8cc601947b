"""A flow as Mermaid text."""

import re

from squashage.dag.document import EmbeddedDAGNode, Placement, ScatterNode, TerminalNode, routes_of
from squashage.dag.flow import Flow


def _label(text: str) -> str:
    return re.sub(r"[^\w :,.-]", lambda found: f"#{ord(found[0])};", text)


def _box(placement: Placement) -> str:
    name = _label(placement.name)
    if isinstance(placement, TerminalNode):
        return f'(["{name}"])'
    if isinstance(placement, ScatterNode):
        return f'[["{name}<br>each item: {_label(placement.body.dag)}"]]'
    if isinstance(placement, EmbeddedDAGNode):
        return f'[["{name}<br>{_label(placement.dag)}"]]'
    return f'["{name}"]'


def render(flow: Flow, *, marks_idle: bool) -> str:
    """Nodes that have nothing to do under this config are dashed."""
    placements = flow.document.nodes
    idle = flow.idle if marks_idle else set()
    ids = {placement.name: f"n{number}" for number, placement in enumerate(placements)}
    lines = ["flowchart TD", f"  %% {_label(flow.name)}"]
    for placement in placements:
        style = ":::idle" if placement.name in idle else ""
        lines.append(f"  {ids[placement.name]}{_box(placement)}{style}")
    for placement in placements:
        ports: dict[str, list[str]] = {}
        for port, target in routes_of(placement).items():
            if target is not None:
                ports.setdefault(target, []).append(port)
        for target, names in ports.items():
            lines.append(f'  {ids[placement.name]} -->|"{_label(", ".join(names))}"| {ids[target]}')
    if idle:
        lines.append("  classDef idle stroke-dasharray:4 4,opacity:0.6")
    return "\n".join(lines) + "\n"
