"""The real dumps. The expected figures are those of the dumps' own descriptions."""

import json
import random
from collections import Counter
from pathlib import Path
from urllib.parse import unquote

import pyld
import pyoxigraph as ox
import pytest
from graphs import (
    config,
    conforms,
    counts,
    files_in,
    lines,
    quads_in,
    rdflib_graph,
    read_json,
    run,
    write,
)
from test_schemas import validator_for

from squashage import Run

SMALL = ["dnd5e-srd", "synthea-ndjson", "github-webhooks"]
EXAMPLES = ["--records", "/*/examples/*"]
ONLY_THE_TOP = ["--records", ""]
SAID_BY_THE_FOLDER = {"dnd5e-srd": "*/en/*.json", "pokeapi": "encounters/index.json"}
"""The files whose records get a `folder`, as it says their edition, or which Pokémon is met."""


def built(dump, *flags, out="out.nq"):
    run("build", dump, "-o", out, *flags)
    return read_json(Path(out).with_suffix(".report.json"))


def test_dnd(corpus):
    top = built(corpus("dnd5e-srd"), *ONLY_THE_TOP)["classes"]
    assert (sum(top.values()), len(top), top["Level"]) == (3653, 29, 577)
    report = built(corpus("dnd5e-srd"))
    assert top.items() <= report["classes"].items()
    monsters = [record for record in records_of(corpus("dnd5e-srd")) if "hit_dice" in record]
    assert report["classes"]["Action"] == sum(len(one.get("actions", ())) for one in monsters)
    assert report["links"]["resolved"] >= 12_000
    in_stubs = [
        counts
        for field, counts in report["links"]["fields"].items()
        if field != "Feature /reference" and not field.endswith("/action_name")
    ]
    assert sum(counts["dangling"] for counts in in_stubs) == 32
    sparql = 'SELECT ?name { ?spell a vocab:Spell; vocab:name "Acid Arrow"; vocab:school/vocab:name ?name }'
    assert run("query", "out.nq", sparql, "--format", "csv").stdout.split() == ["name", "Evocation"]


def test_dnd_keeps_its_two_editions_apart(corpus):
    """Both have an `aboleth` and an `acrobatics`. Only the URL says which is meant."""
    dump = corpus("dnd5e-srd")
    urls = Counter(record["url"] for record in records_of(dump))
    assert set(urls.values()) == {1}
    links = built(dump)["links"]
    assert links["ambiguous"] == 0
    assert links["resolved"] >= 12_396
    subjects = {unquote(quad.subject.value) for quad in quads_in("out.nq")}
    assert urls.keys() - {subject.partition("/dnd5e-srd")[2] for subject in subjects} == set()


def test_synthea(corpus):
    run("init", corpus("synthea-ndjson"))
    report = json.loads(run("build", "--json").stdout)
    assert (
        report["classes"].pop("Generic"),
        len(report["classes"]),
        sum(report["classes"].values()),
    ) == (4, 13, 7160)
    # So many references are like `Patient/7`, and so many like `Practitioner?identifier=x|7`.
    assert report["links"]["resolved"] >= 15_262 + 10_037
    assert report["links"]["dangling"] == report["links"]["ambiguous"] == 0
    assert "?identifier=" not in Path("synthea-ndjson.nq").read_text(encoding="utf-8")
    run("validate", "synthea-ndjson.nq")


def test_github(corpus):
    report = built(corpus("github-webhooks"))
    names = {record["name"] for record in records_of(corpus("github-webhooks"))}
    assert report["records"]["projected"] == len(names) == 58
    subjects = {quad.subject.value.rpartition("/GithubWebhook/")[2] for quad in quads_in("out.nq")}
    assert names <= subjects
    # Hooks and apps list the events that they subscribe to. Nothing else names an envelope.
    assert [field for field in report["links"]["fields"] if not field.endswith("/events/*")] == []
    assert built(corpus("github-webhooks"), *EXAMPLES)["records"] == counts(read=329, projected=329)
    assert conforms()


def test_pokeapi(corpus):
    report = built(corpus("pokeapi"))
    classes = dict(report["classes"])
    areas = [one for one in records_of(corpus("pokeapi")) if "encounter_method_rates" in one]
    assert classes.pop("PokemonEncounter") == sum(len(one["pokemon_encounters"]) for one in areas)
    del classes["VersionDetail"]
    # The stray files: 20 arrays with 459 encounters, a note of the version, and listings.
    assert [classes.pop(name) for name in ("Encounter", "Meta", "Generic")] == [459, 1, 50]
    assert (len(classes), sum(classes.values()), classes["Pokemon"]) == (49, 11_268, 20)
    assert report["links"]["resolved"] >= 590_000
    # The dump has 20 Pokémon. The others are not to be taken for forms or species of their name.
    assert report["links"]["fields"]["PokemonSpecies /varieties/*/pokemon"]["resolved"] == 20
    assert (
        sum(1 for _ in ox.parse(path="out.nq"))
        == len(set(Path("out.nq").read_bytes().splitlines()))
        == report["quads"]
    )
    run("validate", "out.nq")


@pytest.mark.parametrize("name", [*SMALL, "pokeapi"])
def test_init_then_build_on_one_worker_gives_the_same_bytes(corpus, name):
    built(corpus(name), "--workers", 2, out="direct/g.nq")
    run("init", corpus(name), "--workers", 1)
    run("build", "-o", "configured/g.nq", "--workers", 1)
    direct, configured = files_in("direct"), files_in("configured")
    assert [file for file in direct if direct[file] != configured[file]] == []


@pytest.mark.parametrize("name", SMALL)
def test_the_graph_conforms_under_two_engines(corpus, name):
    report = built(corpus(name))
    assert len(rdflib_graph("out.nq")) == report["quads"]
    assert conforms()
    run("validate", "out.nq")


@pytest.mark.parametrize("name", SMALL)
def test_every_format_reads_back_to_the_same_quads(corpus, name):
    run("init", corpus(name))
    found = {}
    for ending in ("nq", "nt", "ttl", "trig", "jsonld"):
        run("build", "-o", f"out.{ending}")
        found[ending] = Counter(quads_in(f"out.{ending}"))
    assert [ending for ending in found if found[ending] != found["nq"]] == []

    def terms(quad):
        value = quad["object"]
        return (
            quad["subject"]["value"],
            quad["predicate"]["value"],
            value["value"],
            value.get("datatype"),
        )

    by_pyld = {terms(quad) for quad in pyld.jsonld.to_rdf(read_json("out.jsonld"))["@default"]}
    expected = {
        (
            q.subject.value,
            q.predicate.value,
            q.object.value,
            q.object.datatype.value if isinstance(q.object, ox.Literal) else None,
        )
        for q in found["nq"]
    }
    assert len(by_pyld) == len(expected)
    assert [triple for triple in by_pyld ^ expected if not str(triple[3]).endswith("#double")] == []


def records_of(dump):
    for path in sorted(dump.rglob("*json"), key=Path.as_posix):
        text = path.read_text(encoding="utf-8")
        values = (
            map(json.loads, text.splitlines()) if path.suffix == ".ndjson" else [json.loads(text)]
        )
        added = {}
        if dump.name in SAID_BY_THE_FOLDER and path.match(SAID_BY_THE_FOLDER[dump.name]):
            added["folder"] = path.parent.relative_to(dump).as_posix()
        for value in values:
            yield from (record | added for record in (value if type(value) is list else [value]))


@pytest.mark.parametrize("name", [*SMALL, "pokeapi"])
def test_every_record_passes_its_schema_and_shuffling_changes_no_draft(corpus, name):
    run("init", corpus(name), *ONLY_THE_TOP)
    classes = [
        event.class_name
        for event in Run.from_config("squashage.config.jsonc").execute()
        if hasattr(event, "outcome")
    ]
    validators = {class_name: validator_for(class_name) for class_name in set(classes)}
    labelled = list(zip(classes, records_of(corpus(name)), strict=True))
    assert [
        class_name for class_name, record in labelled if not validators[class_name].is_valid(record)
    ] == []
    records = [record | {"_type": class_name} for class_name, record in labelled]
    for folder in ("first", "second"):
        write("in/a.jsonl", lines(records))
        run("induce", "--config", write(f"{folder}/c.json", config()))
        random.Random(1).shuffle(records)
    assert files_in("first") == files_in("second")


def test_a_damaged_record_fails_its_schema_and_its_shapes(corpus):
    run("init", corpus("dnd5e-srd"))
    source = next(corpus("dnd5e-srd").glob("2014/*/*-Spells.json"))
    whole = read_json(source)[0]
    text = Path("squashage.config.jsonc").read_text(encoding="utf-8")
    write("squashage.config.jsonc", text.replace(json.dumps(str(corpus("dnd5e-srd"))), '"in"'))
    damaged = [
        whole | {"level": "two"},
        {k: v for k, v in whole.items() if k != "range"},
        whole | {"area_of_effect": {"size": "big", "type": "cone"}},
    ]
    for record in (whole, *damaged):
        write(f"in/2014/en/{source.name}", [record])
        run("build", "-o", "out.nq")
        is_valid = validator_for("Spell").is_valid(record | {"folder": "2014/en"})
        assert is_valid == conforms() == (record is whole)


@pytest.mark.parametrize("slot", ["propertyFingerprint", "schemas"])
def test_what_is_induced_from_half_of_a_dump_classifies_the_other_half(
    corpus, slot, record_property
):
    records = [
        record for record in records_of(corpus("synthea-ndjson")) if "resourceType" in record
    ]
    random.Random(1).shuffle(records)
    truth = [record.pop("resourceType") for record in records]
    for name in set(truth):
        write(
            f"in/{name}.jsonl",
            lines(r for r, t in zip(records[::2], truth[::2], strict=True) if t == name),
        )
    by_file = {"sourcePath": {"patterns": [{"match": "^(?<class>\\w+)"}]}}
    run("bootstrap", "--config", write("c.json", config(classification=by_file)))
    slots = {
        "propertyFingerprint": {
            "fingerprintsFrom": "schemas/fingerprints.json",
            "minMatchScore": 0.5,
        },
        "schemas": [
            {"className": name, "priority": 1, "schemaPath": f"schemas/{name}.schema.json"}
            for name in set(truth)
        ],
    }
    section = {slot: slots[slot], "conflict": {"onConflict": "pickPriority"}}
    unlabelled = config(
        input={"basePath": str(write("other.jsonl", lines(records[1::2])))}, classification=section
    )
    guessed = [
        event.class_name
        for event in Run.from_config(unlabelled).execute()
        if hasattr(event, "outcome")
    ]
    right = sum(map(str.__eq__, guessed, truth[1::2]))
    record_property("right", f"{right} of {len(guessed)}")
    assert right >= 0.95 * len(truth[1::2])
