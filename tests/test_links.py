import pytest
from graphs import I, Iri, V, build

from squashage import SquashageError
from squashage.linking import resolver

DETAIL = "urn:squashage:linkDetail"
SCOPED = {"from": "/id", "scope": "class"}
WIZARD = {
    "_type": "Class",
    "id": "wizard",
    "name": "Wizard",
    "codes": [{"value": "W"}, {"value": "both"}],
}
TAIL = "^/(?<class>[^/]+)/(?<key>[^/]+)$"


def linked(fields, *rules, more=(), **sections):
    records = [{"_type": "Spell", "id": 1} | fields, WIZARD, *more]
    engine = {"engine": "reference", "links": list(rules)}
    return build(records, **{"subjectIri": SCOPED, "enrichment": {"entityLink": engine}} | sections)


def totals(graph):
    return [graph.report["links"][kind] for kind in ("resolved", "dangling", "ambiguous")]


def test_a_reference_to_a_later_record_is_an_edge_and_a_dangling_one_stays():
    graph = linked(
        {"by": ["wizard", "bard", ""], "deep": {"er": [{"by": "wizard"}]}}, {"from": "/**/by"}
    )
    assert graph.values("Spell/1", "by") == [Iri(I + "Class/wizard"), "bard", ""]
    assert graph.values("Spell/1#/deep/er/0", "by") == [Iri(I + "Class/wizard")]
    assert graph.report["links"]["fields"]["Spell /by/*"] == {
        "resolved": 1,
        "dangling": 1,
        "minted": 0,
        "ambiguous": 0,
    }


def test_an_ambiguous_reference_stays_until_the_class_settles_it():
    more = [{"_type": "Monster", "id": "wizard"}]
    graph = linked({"by": "wizard"}, {"from": "/by"}, more=more)
    assert (graph.all("by"), totals(graph)) == (["wizard"], [0, 0, 1])
    assert linked({"by": "wizard"}, {"from": "/by", "to": "Monster"}, more=more).all("by") == [
        Iri(I + "Monster/wizard")
    ]
    assert linked({"by": "/classes/wizard"}, {"from": "/by", "match": TAIL}, more=more).all(
        "by"
    ) == [Iri(I + "Class/wizard")]


def test_a_rule_applies_only_in_its_classes_and_warns_of_unknown_ones():
    graph = linked({"by": "wizard"}, {"from": "/by", "in": ["Sepll"]})
    assert (graph.all("by"), graph.warning("LINK_CLASS_UNKNOWN")["example"]) == (
        ["wizard"],
        "Sepll",
    )


def test_secondary_keys():
    more = [{"_type": "Class", "id": "bard", "codes": [{"value": "both"}]}]
    graph = linked({"by": ["W", "both"]}, {"from": "/by/*", "by": "/codes/*/value"}, more=more)
    assert (graph.all("by"), totals(graph)) == ([Iri(I + "Class/wizard"), "both"], [1, 0, 1])


def test_duplicates_and_refused_records_do_not_make_a_key_ambiguous():
    more = [WIZARD, WIZARD | {"name": "Other"}]
    for policy, resolved in (("merge", 1), ("quarantine", 1), ("separate", 0)):
        graph = linked(
            {"by": "wizard"},
            {"from": "/by"},
            more=more,
            subjectIri=SCOPED | {"onCollision": policy},
        )
        assert totals(graph) == [resolved, 0, 1 - resolved]


STUB_RULE = {"from": "/**/url", "match": TAIL, "collapse": ["name"]}
STUB = {"name": "Wizard", "url": "/class/wizard"}


def test_a_stub_collapses():
    graph = linked({"one": STUB, "many": [STUB, STUB], "again": STUB}, STUB_RULE)
    assert graph.all("one") == graph.all("many") == graph.all("again") == [Iri(I + "Class/wizard")]
    assert (graph.all(DETAIL), graph.all("url"), totals(graph)) == ([], [], [4, 0, 0])


@pytest.mark.parametrize("change", [{"name": "Mage"}, {"note": "only at night"}])
def test_a_stub_that_says_more_keeps_its_node(change):
    graph = linked({"first": STUB, "by": [STUB | change]}, STUB_RULE)
    assert graph.all("by") == [Iri(I + "Class/wizard")]
    (detail,) = graph.values("Spell/1", DETAIL)
    assert graph.values(detail, "urn:squashage:property") == [Iri(V + "by")]
    assert graph.values(detail, "urn:squashage:target") == [Iri(I + "Class/wizard")]
    assert all(graph.values(detail, key) == [value] for key, value in change.items())


def test_a_dangling_stub_is_kept_or_minted():
    bard, unknown = {"name": "Bard", "url": "/class/bard"}, {"name": "X", "url": "/nothing/x"}
    graph = linked({"by": bard}, STUB_RULE)
    assert (graph.values("Spell/1#/by", "url"), totals(graph)) == (["/class/bard"], [0, 1, 0])
    graph = linked({"by": bard, "too": bard, "odd": unknown}, STUB_RULE | {"onDangling": "mint"})
    assert graph.all("by") == graph.all("too") == [Iri(I + "Class/bard")]
    assert graph.nodes[I + "Class/bard"] == {V + "name": ["Bard"]}
    assert (graph.all("url"), totals(graph)) == (["/nothing/x"], [0, 3, 0])


@pytest.mark.parametrize(
    "broken",
    [
        {"from": "/a/*", "collapse": []},
        {"from": "/a", "by": "/b", "onDangling": "mint"},
        {"from": "/a", "match": "["},
    ],
)
def test_a_broken_rule_is_refused_with_its_place(broken):
    with pytest.raises(SquashageError, match=r"entityLink\.links\[1\]"):
        linked({}, {"from": "/fine"}, broken)


def test_href_spellings_agree():
    hrefs = [
        "Feats.aspx?ID=2",
        "/Feats.aspx?ID=2",
        "./Feats.aspx?ID=2#top",
        "https://x.org/Feats.aspx?ID=2",
        "https://other.org/Feats.aspx?ID=2",
        "/No.aspx",
    ]
    records = [
        {
            "url": "https://x.org/Feats.aspx?ID=1",
            "links": [{"href": href, "text": "T"} for href in hrefs],
            "other": {"href": hrefs[0]},
        },
        {"url": "https://x.org/Feats.aspx?ID=2"},
    ]
    engine = {
        "engine": "href-reconcile",
        "linkPredicates": [V + "links"],
        "hrefPredicate": V + "href",
        "canonicalBase": I,
        "dedupeTriples": "inPass",
    }
    graph = build(
        records,
        subjectIri={"from": "/url", "sanitize": "url-tail"},
        enrichment={"entityLink": engine},
    )
    assert graph.all("links")[0] == Iri(I + "Feats.aspx?ID=2")
    assert (graph.all("href"), totals(graph)) == ([*hrefs[4:], hrefs[0]], [4, 2, 0])
    assert graph.warning("LINK_FIELDS_DISCARDED")["fields"] == {"Generic /links/*/text": 4}


def test_names_in_prose_become_edges_and_the_longest_wins():
    names = ["Power", "Power Attack", "Attack", "Shield", "Twin", "Twin"]
    records = [{"_type": "Feat", "id": n, "name": name} for n, name in enumerate(names)]
    records[3]["description"] = (
        "A SHIELD stops a power  attack, a Power Attack or a twin; powerful foes laugh."
    )
    records.append({"_type": "Other", "id": 9, "name": "foes", "description": "Power"})
    engine = {"engine": "winknlp", "edgeIri": "vocab:mentions", "linkAgainst": [V + "Feat"]}
    graph = build(
        records, enrichment={"entityLink": [engine, {"engine": "reference", "links": []}]}
    )
    assert (graph.all("mentions"), graph.values("3", "mentions")) == ([Iri(I + "1")],) * 2
    assert totals(graph) == [1, 0, 1]


def test_forgetting_resolved_links_changes_nothing(monkeypatch):
    fields = {"one": STUB, "many": [STUB, {"name": "Bard", "url": "/class/bard"}] * 3}
    before = linked(fields, STUB_RULE | {"onDangling": "mint"})
    monkeypatch.setattr(resolver, "MOST_REMEMBERED", 0)
    after = linked(fields, STUB_RULE | {"onDangling": "mint"})
    assert (after.quads, after.report) == (before.quads, before.report)


def test_a_name_does_not_run_across_paragraphs():
    records = [
        {"_type": "Feat", "id": 1, "name": "Power Attack"},
        {"_type": "Feat", "id": 2, "name": "Two", "description": "Raw power\n\nAttack twice"},
        {"_type": "Feat", "id": 3, "name": "Three", "description": "A power\nattack"},
    ]
    engine = {"engine": "winknlp", "edgeIri": "vocab:mentions", "linkAgainst": [V + "Feat"]}
    graph = build(records, enrichment={"entityLink": engine})
    assert graph.subjects("mentions", Iri(I + "1")) == [I + "3"]
