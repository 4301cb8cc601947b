"""With no config, records get the label that a reader would expect, in any language."""

import pytest
from databases import ID
from graphs import RDFS
from guesses import WORDS, built

TEXTS = [f"{word.title()} Grove" for word in WORDS[:6]]


def labels(rows, name="things"):
    graph = built({f"{name}.json": [{"id": n} | row for n, row in enumerate(rows)]})
    return [
        label for subject in graph.subjects() for label in graph.values(subject, RDFS + "label")
    ]


@pytest.mark.parametrize(
    "key",
    "nom nome titulo bezeichnung nazwa 名称 講座名 nome_completo public_name dc:title summary alias".split(),
)
def test_a_key_that_says_name(key):
    assert labels([{"note": "open all day", key: text} for text in TEXTS]) == TEXTS


@pytest.mark.parametrize("key", ["zork", "όρος"])
def test_the_first_text_with_words_of_its_own(key):
    assert labels([{"size": 3, key: text, "state": "open"} for text in TEXTS]) == TEXTS


def test_a_key_that_is_called_as_its_class():
    assert labels([{"gloss": text, "word": text[:-6]} for text in TEXTS], "words")[0] == "Alder"


def test_a_name_in_an_object_about_the_record():
    assert labels([{"metadata": {"name": text}, "kind": "A"} for text in TEXTS]) == TEXTS


def test_a_name_in_a_list_of_one():
    rows = [{"size": 3, "level": 1, "properties": {"name": [text]}} for text in TEXTS]
    assert labels(rows) == TEXTS


@pytest.mark.parametrize("wrapped", [str, lambda text: [text], lambda text: {"value": text}])
@pytest.mark.parametrize("name", ["Ash", "{} Ash"])
def test_a_given_name_is_added_to_a_name_that_lacks_it(wrapped, name):
    given = [word.title() for word in WORDS[:6]]
    rows = [{"firstName": wrapped(one), "name": name.format(one)} for one in given]
    assert labels(rows) == [f"{one} Ash" for one in given]


def test_a_job_title_is_no_label():
    rows = [{"Title": "Chef", "FirstName": word.title(), "LastName": "Ash"} for word in WORDS[:6]]
    assert labels(rows, "leads")[0] == "Alder Ash"


def test_a_status_that_each_row_has_to_itself_beats_its_definition():
    rows = [
        {"status": text, "definition": f"What is meant by {text}, at some length."}
        for text in TEXTS
    ]
    assert labels(rows, "definitions") == TEXTS


def test_a_short_description_or_a_readable_code_where_nothing_is_a_name():
    assert labels([{"description": text, "kcal": 3} for text in TEXTS]) == TEXTS
    assert labels([{"serial": f"B10{n}", "flights": 3} for n in range(6)])[0] == "B100"


def test_the_name_for_people_beats_the_one_for_programs():
    rows = [
        {"name": f"npc_{text.lower().replace(' ', '_')}", "localized_name": text} for text in TEXTS
    ]
    assert labels(rows) == TEXTS


def test_an_empty_text_is_no_label():
    assert labels([{"name": text} for text in [*TEXTS, ""]]) == TEXTS


@pytest.mark.parametrize(
    "row",
    [
        lambda n: {"status": "open"},
        lambda n: {"email": f"{WORDS[n]}@e.org"},
        lambda n: {"day": f"2024-05-1{n}"},
        lambda n: {"author": {"name": TEXTS[n]}},
    ],
    ids=["a status", "an address", "a date", "another's name"],
)
def test_no_label_is_better_than_a_wrong_one(row):
    assert labels([row(n) for n in range(6)]) == []


@pytest.mark.parametrize(
    ("table", "keys", "name"),
    [
        ("pintores", {}, "Pintores"),
        ("canciones", {}, "Canciones"),
        ("pintores", {"pintor": "x"}, "Pintor"),
        ("painters", {}, "Painter"),
    ],
)
def test_a_class_is_singular_only_where_that_is_known(table, keys, name):
    graph = built({f"{table}.json": [{"id": n, "nombre": TEXTS[n]} | keys for n in range(3)]})
    assert graph.subjects()[0] == f"{ID}{name}/0"
