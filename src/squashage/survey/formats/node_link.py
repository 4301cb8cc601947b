"""Node-link graphs, as D3 and NetworkX read them. Links name nodes without ids by position."""

from squashage.sources.shaping.tables import KEY
from squashage.survey.formats import Format, Sample
from squashage.survey.likeness import id_key


def recognise(table: Sample) -> Format | None:
    links = table.neighbours.get("links") or table.neighbours.get("edges")
    if table.name != "nodes" or not links or id_key(table.rows):
        return None
    if not all(type(link.get("source")) is type(link.get("target")) is int for link in links):
        return None
    return Format("a node-link graph", {"add": {"id": KEY}}, identity="/id")
