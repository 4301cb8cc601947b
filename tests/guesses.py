"""Building a dump with no config, for the tests of what the survey makes of it."""

import uuid

from databases import ID, build
from graphs import conforms, run

WORDS = "alder birch cedar elm fir hazel larch maple oak pine rowan yew".split()


def built(files, **classes):
    graph = build(files)
    assert not classes or graph.report["classes"] == classes
    run(
        "verify",
        "out.nq",
        "dump" if len(files) > 1 else f"dump/{min(files)}",
        "--base",
        "https://e.org/",
    )
    assert len(graph.quads) > 2000 or conforms()
    return graph


def edges(graph, subject, key):
    return [str(value).removeprefix(ID) for value in graph.values(ID + subject, key)]


def random_id(number):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, str(number)))


def named(count, first=1, **more):
    return [{"id": n, "name": f"Name {n}"} | more for n in range(first, first + count)]
