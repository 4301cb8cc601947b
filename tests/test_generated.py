"""Generated databases, whose records and keys are known, through `build` with no config."""

from collections import Counter

import pytest
from databases import (
    ID,
    LAYOUTS,
    VOCAB,
    build,
    cells_of_record,
    cells_of_row,
    generate,
    json_lines,
    records_by_table,
    score,
    table_of,
)
from graphs import Iri


@pytest.mark.parametrize("seed", [0, *[pytest.param(n, marks=pytest.mark.full) for n in (1, 2)]])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_classes_and_records(layout, seed):
    tables = generate(seed)
    graph = build(LAYOUTS[layout](tables))

    classes = graph.report["classes"]
    assert [name for name in classes if table_of(name, tables) is None] == []
    assert sorted((table_of(name, tables).noun, size) for name, size in classes.items()) == sorted(
        (table.noun, len(table.rows)) for table in tables
    )

    subjects = records_by_table(graph, tables)
    for table in tables:
        records = [cells_of_record(graph, subject, table) for subject in subjects[table.noun]]
        assert Counter(records) == Counter(cells_of_row(row, table) for row in table.rows)


def test_most_links_are_found_and_none_is_false():
    found, missed, false = [], [], []
    for seed in range(20):
        tables = generate(seed)
        result = score(build(json_lines(tables), f"seed-{seed}"), tables)
        found += [(seed, *link) for link in result.found]
        missed += [(seed, *link) for link in result.missed]
        false += [(seed, *link) for link in result.false]
    assert false == []
    assert len(found) / (len(found) + len(missed)) >= 0.95, sorted(missed)


def test_the_score_notices_a_link_to_the_wrong_class():
    tables = generate(1)
    graph = build(json_lines(tables))
    before = score(graph, tables)
    noun, column, _ = link = min(before.found)
    for subject in records_by_table(graph, tables)[noun]:
        graph.nodes[subject][VOCAB + column] = [Iri(ID + "Other/1")]
    after = score(graph, tables)
    assert after.missed - before.missed == {link}
    assert after.false - before.false == {(noun, column, "Other")}
