"""One model, packed in every way, gives the same things and links."""

import random
import string
from collections import defaultdict

import pytest
from databases import VOCAB, build
from graphs import RDF, THING, Iri, lines

SYLLABLES = "al ber cor da el fen gar hol is jun ka lor mi nor os pel ra sil tor ul ven wy".split()
NOUNS = ["studios", "albums", "tracks", "singers"]
FIELDS = ["id", "name", "size", "singer_id", "studio_id", "album_id"]
FIELDS += ["st_rating", "al_rating", "tr_rating", "si_rating"]


class Model:
    """Studios have albums, albums have tracks, and each track has one of the singers."""

    def __init__(self, seed, rows):
        self.random = random.Random(seed)
        self.studios, self.singers = self._rows(rows, "st"), self._rows(rows, "si")
        self.albums, self.tracks = self._rows(2 * rows, "al"), self._rows(4 * rows, "tr")
        for number, album in enumerate(self.albums):
            album["studio_id"] = self.studios[number // 2]["id"]
        for number, track in enumerate(self.tracks):
            track["album_id"] = self.albums[number // 2]["id"]
            track["singer_id"] = self.random.choice(self.singers)["id"]

    def _rows(self, count, prefix):
        return [
            {
                "id": f"{prefix}_{self.random.getrandbits(48):012x}",
                "name": f"{self._word().title()} {self._word().title()} {prefix}{number}",
                "size": self.random.randrange(10, 99),
                # Without names, only this tells two classes from the halves of one.
                f"{prefix}_rating": self.random.randrange(5),
            }
            for number in range(count)
        ]

    def _word(self):
        return "".join(self.random.choices(SYLLABLES, k=2))

    @property
    def tables(self):
        return {noun: getattr(self, noun) for noun in NOUNS}

    def classes(self):
        return {frozenset(row["name"] for row in rows) for rows in self.tables.values()}

    def links(self):
        rows = [row for rows in self.tables.values() for row in rows]
        names = {row["id"]: row["name"] for row in rows}
        return {
            frozenset((row["name"], names[row[key]])) for row in rows for key in row if "_id" in key
        }


def without(row, key):
    return {name: value for name, value in row.items() if name != key}


def by_id(rows):
    return {row["id"]: without(row, "id") for row in rows}


def nested(model, pack=list):
    def inside(parents, key, children, noun):
        by_parent = defaultdict(list)
        for child in children:
            by_parent[child[key]].append(without(child, key))
        return [parent | {noun: pack(by_parent[parent["id"]])} for parent in parents]

    albums = inside(model.albums, "album_id", model.tracks, "tracks")
    return {
        "studios": inside(model.studios, "studio_id", albums, "albums"),
        "singers": model.singers,
    }


def a_file_each(tables, form=lambda rows: rows):
    return {f"{noun}.json": form(rows) for noun, rows in tables.items()}


def paged(tables):
    return {
        f"{noun}/page-{page + 1}.json": {
            "count": len(rows),
            "next": None if page else "https://e.org/?page=2",
            "results": rows[page::2],
        }
        for noun, rows in tables.items()
        for page in range(2)
    }


def split(tables):
    return {f"{noun}/{row['id']}.json": row for noun, rows in tables.items() for row in rows}


PACKINGS = {
    "flat": lambda model: a_file_each(model.tables),
    "lines": lambda model: a_file_each(model.tables, lines),
    "one_file": lambda model: {"export.json": model.tables},
    "keyed": lambda model: a_file_each(model.tables, by_id),
    "wrapped": lambda model: {"export.json": {"status": "ok", "response": {"data": model.tables}}},
    "wrapped_rows": lambda model: a_file_each(
        model.tables, lambda rows: [{"node": row} for row in rows]
    ),
    "paged": lambda model: paged(model.tables),
    "split": lambda model: split(model.tables),
    "nested": lambda model: a_file_each(nested(model)),
    "nested_one_file": lambda model: {"export.json": nested(model)},
    "nested_keyed": lambda model: a_file_each(nested(model, by_id), by_id),
    "nested_paged": lambda model: paged(nested(model)),
    "nested_split": lambda model: split(nested(model)),
}


def in_nonsense(files, seed):
    """The model's own names, that is: `results` and `next` belong to the packing."""
    letters = random.Random(seed)
    names = {
        name: "q" + "".join(letters.sample(string.ascii_lowercase[:18], 5))
        for name in NOUNS + FIELDS
    }

    def renamed(value):
        if isinstance(value, dict):
            return {names.get(key, key): renamed(member) for key, member in value.items()}
        if isinstance(value, list):
            return list(map(renamed, value))
        for name in NOUNS if isinstance(value, str) and value.endswith(".json") else ():
            value = value.replace(name, names[name])
        return value

    return {renamed(path): renamed(content) for path, content in files.items()}


def things_and_links(graph, model):
    """Things go by their names, and a link has no direction: nesting turns it round."""
    known = set().union(*model.classes())
    names = {
        subject: value
        for subject in graph.subjects()
        for values in graph.nodes[subject].values()
        for value in values
        if type(value) is str and value in known
    }
    classes, links = defaultdict(set), set()
    for subject, name in names.items():
        (class_iri,) = graph.types(subject) - {THING}
        classes[class_iri].add(name)
        for predicate, values in graph.nodes[subject].items():
            if predicate.startswith(VOCAB):
                ends = [str(value) for value in values if isinstance(value, Iri)]
                links |= {frozenset((name, names[end])) for end in ends if end in names}
    assert len(graph.subjects(RDF + "type", Iri(THING))) == len(names) == len(known)
    return set(map(frozenset, classes.values())), links


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize(
    ("seed", "rows"),
    [(1, 3), (2, 75), *(pytest.param(n, n * n, marks=pytest.mark.full) for n in range(3, 18, 7))],
)
def test_the_same_things_and_links(packing, seed, rows):
    model = Model(seed, rows)
    graph = build(PACKINGS[packing](model))
    assert things_and_links(graph, model) == (model.classes(), model.links())
    assert {subject.partition("/id/")[2] for subject in graph.subjects()} == {
        f"{noun[:-1].title()}/{row['id']}" for noun, rows in model.tables.items() for row in rows
    }


@pytest.mark.parametrize("packing", [p for p in PACKINGS if p != "lines"])
@pytest.mark.parametrize(("seed", "rows"), [(3, 3), (4, 75)])
def test_with_nonsense_for_names(packing, seed, rows):
    model = Model(seed, rows)
    graph = build(in_nonsense(PACKINGS[packing](model), seed))
    assert things_and_links(graph, model) == (model.classes(), model.links())
