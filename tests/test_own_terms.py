"""Publishing with others' terms: values as IRIs, the check of terms, and no `core:Thing`."""

import json
from pathlib import Path

import pytest
from graphs import CORE, Iri, files_in, read_json, run, write
from projects import CONFIG, CUSTOMERS, ID, built, dump, edit, started

SHOP_TERMS = """
@prefix shop: <https://shop.example/terms/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
shop:Client a rdfs:Class . shop:Gold a shop:Tier . shop:Tier a rdfs:Class .
shop:fullName rdfs:label "name" . shop:mail rdfs:label "mail" . shop:tier rdfs:label "tier" .
<http://purl.org/dc/terms/title> rdfs:label "title" .
"""


def refine(**operations):
    path = Path("schemas/refinements/Customer.refine.json")
    write(path, read_json(path) | operations)


def set_in_ontology(**keys):
    said = json.dumps(keys)[1:-1]
    write(CONFIG, CONFIG.read_text().replace('"ontology": {', f'"ontology": {{{said},', 1))


def test_values_become_the_iris_of_a_table():
    started(customers=[one | {"codes": [1, True, "x"]} for one in CUSTOMERS])
    codes = {"1": "vocab:One", "true": "https://e.org/yes"}
    refine(valueIris={"tier": {"gold": "schema:Gold"}, "/codes": codes})
    graph = built()
    assert graph.values(ID + "Customer/1", "tier") == [Iri("https://schema.org/Gold")]
    assert graph.values(ID + "Customer/2", "tier") == ["plain"]
    assert graph.values(ID + "Customer/1", "codes") == [
        Iri("https://e.org/vocab/One"),
        Iri("https://e.org/yes"),
        "x",
    ]
    assert graph.warning("VALUE_IRI_MISSING")["count"] == 3 + 6


@pytest.mark.parametrize(
    ("operations", "said"),
    [
        ({"predicateOverride": {"name": "shop:fullName", "email": "dct:creator"}}, None),
        ({"predicateOverride": {"name": "shop:fulname"}}, "in Customer (nearest: shop:fullName)"),
        ({"valueIris": {"tier": {"gold": "shop:gold"}}}, "(nearest: shop:Gold)"),
        ({"add": [{"predicate": "rdf:type", "iri": "shop:Clients"}]}, "(nearest: shop:Client)"),
        (
            {"predicateOverride": {"email": "http://shop.example/terms/mail"}},
            "(nearest: shop:mail)",
        ),
        ({"predicateOverride": {"email": "dct:creator"}}, "none of your terms"),
    ],
)
def test_terms_are_checked_against_an_ontology(operations, said):
    started(customers=CUSTOMERS)
    write("shop.ttl", SHOP_TERMS)
    set_in_ontology(termsFrom="shop.ttl", prefixes={"shop": "https://shop.example/terms/"})
    refine(**operations)
    result = run("build", status=2 if said else 0)
    assert (said or "6 records") in result.stderr
    assert Path("out/g.nq").exists() == (not said)


def test_a_class_of_the_config_is_checked_too():
    started(customers=CUSTOMERS)
    write("shop.ttl", SHOP_TERMS)
    set_in_ontology(
        termsFrom=["shop.ttl"], classes={"Customer": "https://shop.example/terms/Klient"}
    )
    assert "terms/Client). Mend each term there. [TERM_UNKNOWN]" in run("build", status=2).stderr


def test_without_core_thing():
    started()
    edit("split", "Customer", "/tier")
    with_it = built(checked=False)
    set_in_ontology(coreThing=False)
    graph = built()
    assert set(graph.quads) == {quad for quad in with_it.quads if CORE not in str(quad)}
    assert CORE.encode() not in files_in("out")["g.ontology.nq"]
    run("build", "-o", "old.nq")
    dump(customers=CUSTOMERS[:5])
    run("build")
    found = json.loads(run("diff", "old.nq", "out/g.nq", "--json", status=1).stdout)
    assert (found["records"]["removed"], found["examples"]["removed"]) == (1, ID + "Plain/6")
    assert "17 records" in run("viz", "--in", "out/g.nq").stderr
