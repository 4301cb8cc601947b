"""Watching a run: the five hooks, and the events that an execution yields."""

from dataclasses import dataclass


class Observer:
    """Override the hooks that you need. They are all called in the process that started the run.

    `record` is the place of the record that a node worked on, or `None` outside a record's flow.
    A record's hooks are called when its batch comes back, in the order of the input.
    """

    def on_flow_start(self, flow: str, record: str | None) -> None:
        pass

    def on_flow_end(self, flow: str, outcome: str, record: str | None) -> None:
        pass

    def on_node_start(self, node: str, record: str | None) -> None:
        pass

    def on_node_end(self, node: str, output: str, record: str | None) -> None:
        pass

    def on_error(self, node: str, error: Exception, record: str | None) -> None:
        pass


@dataclass(frozen=True, slots=True)
class NodeEvent:
    """A node of a run-scope flow has ended."""

    flow: str
    node: str
    output: str
