"""A scraped record under a full config, and a new dump from first config to refined graph."""

import shutil
from pathlib import Path

from graphs import CATALOGUE, CORE, RDFS, SH, THING, Graph, Iri, conforms, read_json, run, write

import squashage

URL = "https://2e.aonprd.com/Feats.aspx?ID=750"
RECORD = {
    "_type": "feat", "url": URL, "name": "Power Attack", "level": 1, "rarity": "common",
    "traits": ["flourish"], "action_cost": "two-actions",
    "_source": {"target": "aonprd", "url": URL, "plugin": "aonprd:parse"},
}  # fmt: skip
CONFIG = {
    "input": {"basePath": "./input", "format": "json"},
    "output": {"type": "file", "path": "./graphs/aonprd.trig", "format": "trig"},
    "concurrency": 4,
    "graphs": {"default": "https://example.org/graph/aonprd/default"},
    "ontology": {"baseIri": "https://2e.aonprd.com/"},
    "classification": {
        "conflict": {"onConflict": "pickPriority", "evidence": True},
        "source": True,
        "urlPattern": {
            "patterns": [
                {"className": "feat", "match": "/Feats\\.aspx", "priority": 35},
                {"className": "spell", "match": "/Spells\\.aspx", "priority": 35},
            ]
        },
        "structural": [
            {
                "className": "feat",
                "priority": 10,
                "predicate": {"path": "/_type", "equals": "feat"},
                "reasons": ["_type=feat"],
            }
        ],
        "ontologyClassifier": {
            "classes": {
                "feat": "https://example.org/vocab/Feat",
                "spell": "https://example.org/vocab/Spell",
            }
        },
    },
}
FEAT = {
    "$schema": "https://squashage.dev/schemas/refinement.schema.json",
    "appliesTo": "Feat",
    "rdfsLabel": "name",
    "rdfsComment": "description_text",
    "promoteIri": ["/url"],
    "closedEnum": ["rarity"],
    "range": {"rarity": "Rarity"},
    "drop": ["/raw_fields", "/trait_ids"],
    "subjectIriPolicy": {"from": "/url", "sanitize": "url-tail", "fallback": "/name"},
    "arrayEnumIri": {"traits": "Trait"},
    "provenanceIri": {"predicate": "dct:source", "from": "/url"},
    "parents": ["ContentEntry", "Mechanic"],
    "parentsBase": "https://noocodec.dev/squashage/core",
}


def test_one_record_under_a_full_config():
    write("input/feat.json", RECORD)
    run("build", "--config", write("squashage.config.jsonc", CONFIG))
    graph = Graph("graphs/aonprd.trig", vocabulary="https://2e.aonprd.com/")
    (subject,) = graph.subjects()
    assert subject.startswith("https://squashage.dev/instance/aonprd/record/")
    assert graph.types(subject) == {"https://example.org/vocab/Feat", THING}
    assert all(graph.values(subject, key) for key in RECORD)
    assert {quad.graph_name.value for quad in graph.quads} == {CONFIG["graphs"]["default"]}
    provenance = Graph(
        "graphs/aonprd.prov.trig", vocabulary="https://studnicky.dev/dagonizer/vocabulary#"
    )
    assert provenance.all("urn:squashage:classifiedBy") == [
        "classify:url-pattern,classify:structural"
    ]
    assert {"json-read", "classify:ontology", "squash", "walk-input"} < set(
        provenance.all("nodeName")
    )
    (event,) = [
        event for event in squashage.Run.from_config(CONFIG).execute() if hasattr(event, "reasons")
    ]
    assert event.reasons == (
        "engine=url-pattern,regex=/Feats\\.aspx → feat",
        f"url={URL}",
        "_type=feat",
        "source.target=aonprd",
        "source.plugin=aonprd:parse",
    )


def test_onboarding_a_new_dump():
    shutil.copytree(CATALOGUE, "output/moor")
    base = "https://moor.example.org/"
    settings = {
        "input": {"basePath": "./output/moor", "format": "json"},
        "output": {
            "type": "file",
            "path": "./graphs/moor.nq",
            "format": "nquads",
            "mode": "stream",
        },
        "concurrency": 8,
        "graphs": {"default": base + "graph/default"},
        "ontology": {"baseIri": base, "schemas": []},
        "classification": {
            "conflict": {"onConflict": "pickPriority", "evidence": True},
            "discriminator": {"from": "/_type", "sanitize": "pascalCase", "priority": 80},
        },
    }
    config = write("plugins/moor/moor.config.json", settings)
    run("induce", "--config", config)
    assert read_json("plugins/moor/schemas/inferred/Feat.draft.json")["title"] == "Feat"
    write("plugins/moor/schemas/refinements/Feat.refine.json", FEAT)
    assert "warning" not in run("refine", "--config", config).stderr
    finals = Path("plugins/moor/schemas").glob("*.schema.json")
    settings["ontology"]["schemas"] = [{"schemaPath": f"./schemas/{path.name}"} for path in finals]
    run("build", "--config", write(config, settings))

    graph = Graph("graphs/moor.nq", vocabulary=base)
    feat, page = (
        "https://squashage.dev/instance/moor/Feats.aspx?ID=1",
        Iri("https://lanternmoor.example/Feats.aspx?ID=1"),
    )
    assert graph.types(feat) == {
        base + "Feat",
        *(CORE + n for n in ("ContentEntry", "Mechanic", "NamedThing", "Thing")),
    }
    assert graph.values(feat, RDFS + "label") == ["Heavy Swing"]
    assert graph.values(feat, RDFS + "comment") == graph.values(feat, "description_text")
    assert (
        graph.values(feat, "url") == graph.values(feat, "http://purl.org/dc/terms/source") == [page]
    )
    assert graph.values(feat, "rarity") == [Iri(base + "Rarity-common")]
    assert graph.values(feat, "traits") == [Iri(base + "Trait-flourish")]
    assert graph.all("raw_fields") == graph.all("trait_ids") == []
    assert len(Graph("graphs/moor.ontology.nq").all(SH + "in")) == 1
    assert read_json("graphs/moor.report.json")["warnings"] == []
    assert conforms("graphs/moor.nq")
    run("validate", "graphs/moor.nq")
