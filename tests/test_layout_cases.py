"""The layouts that dumps come in. With no config, `build` finds the records and their classes."""

import re
import unicodedata
from datetime import UTC, datetime

import pytest
from databases import ID, VOCAB, build, class_of, leaves, text
from graphs import RDFS, Graph, Iri, conforms, lines, quads_in, write

import squashage

DOZEN = range(1, 13)
WORDS = "alder birch cedar elm fir hazel larch maple oak pine rowan yew".split()
POSTS = [{"id": n, "title": f"Post {n}", "body": "Some text."} for n in range(1, 21)]
TAGS = [{"id": n, "name": word, "colour": "green"} for n, word in enumerate(WORDS, 1)]
TOWNS = [{"id": n, "name": f"Town {n}", "population": 700 * n} for n in DOZEN]
TEAMS = [{"id": n, "name": f"Team {n}", "founded": 1880 + n} for n in DOZEN]
MATCHES = [{"id": n, "round": f"Round {n % 5}", "crowd": 900 + 7 * n} for n in range(1, 41)]


def variants(name, /, **values):
    """Runs a test once for each value, under its keyword."""
    return pytest.mark.parametrize(name, values.values(), ids=values)


def built(files):
    graph = build(files)
    assert graph.report["records"]["quarantined"] == 0
    assert graph.report["records"]["duplicates"] == 0
    if len(graph.quads) < 3000:
        assert conforms()
    return graph


def the_record(graph, key, value):
    (subject,) = graph.subjects(key, value)
    assert subject in graph.subjects()
    return subject


def sizes(graph):
    return sorted(graph.report["classes"].values())


def integer(number):
    return (str(number), "integer")


@variants(
    "keys",
    numbers=[str(n) for n in DOZEN],
    words=WORDS,
    random=[f"-N{n * 2654435761 % 2**32:08x}Qz" for n in range(1, 301)],
)
@pytest.mark.parametrize("wrapped", [False, True])
def test_keyed_by_id(keys, wrapped):
    trees = {key: {"name": "Elm"} for key in keys}
    graph = built({"trees.json": {"version": 2, "trees": trees} if wrapped else trees})
    assert set(graph.subjects()) == {f"{ID}Tree/{key}" for key in keys}
    assert all(graph.values(subject, "name") == ["Elm"] for subject in graph.subjects())


ITEMS = {word: {"size": 50 + n} for n, word in enumerate(WORDS)}
RECIPES = {f"r{n}": {"uses": [WORDS[n - 1], WORDS[n % 12]]} for n in DOZEN}


@variants(
    "files",
    plain={"game.json": {"items": ITEMS, "recipes": RECIPES}},
    nested={"game.json": {"version": "1.4", "data": {"recipes": RECIPES, "items": ITEMS}}},
    two_files={"items.json": ITEMS, "recipes.json": RECIPES},
    beside_an_array={
        "game.json": {"items": ITEMS, "recipes": [{"id": k} | v for k, v in RECIPES.items()]}
    },
)
def test_keyed_tables(files):
    graph = built(files)
    assert graph.report["classes"] == {"Item": 12, "Recipe": 12}
    assert graph.values(ID + "Item/birch", "size") == [integer(51)]
    assert graph.values(ID + "Recipe/r1", "uses") == [
        Iri(ID + "Item/alder"),
        Iri(ID + "Item/birch"),
    ]


@variants(
    "dump",
    in_an_array={"db": [{"meta": {"version": 3}, "data": {"posts": POSTS, "tags": TAGS}}]},
    in_objects={"export": {"site": {"content": {"posts": POSTS, "tags": TAGS, "drafts": []}}}},
    at_two_depths={"posts": POSTS, "taxonomy": {"current": {"tags": TAGS}}},
    each_in_a_wrapper={
        "data": {"posts": {"total": 20, "nodes": POSTS}, "tags": {"total": 12, "nodes": TAGS}}
    },
)
def test_tables_deep_down(dump):
    graph = built({"backup.json": dump})
    assert graph.report["classes"] == {"Post": 20, "Tag": 12}
    assert graph.values(ID + "Post/2", "title") == ["Post 2"]
    assert graph.values(ID + "Tag/2", "name") == ["birch"]


@variants(
    "dump, classes",
    one_table=(
        [{"type": "header"}, {"type": "table", "name": "towns", "data": TOWNS}],
        {"Town": 12},
    ),
    two_tables=(
        [
            {"type": "header", "version": "5.2.1", "comment": "Export to JSON"},
            {"type": "database", "name": "atlas"},
            {"type": "table", "name": "towns", "database": "atlas", "data": TOWNS},
            {"type": "table", "name": "posts", "database": "atlas", "data": POSTS},
        ],
        {"Post": 20, "Town": 12},
    ),
    other_names=(
        [
            {"exported": "2024-05-01"},
            {"table": "towns", "rows": TOWNS},
            {"table": "posts", "rows": POSTS},
        ],
        {"Post": 20, "Town": 12},
    ),
)
def test_a_header_beside_the_tables(dump, classes):
    graph = built({"export.json": dump})
    assert graph.report["classes"] == classes
    assert graph.values(ID + "Town/3", "population") == [integer(2100)]


@variants(
    "wrapper, key, count",
    uuid=({"uuid": "x", "name": "Tools"}, "values", 50),
    id=({"id": "kit-7", "title": "Workshop", "licence": "CC0"}, "entries", 200),
    name=({"name": "Tools", "description": "All that we lend."}, "tools", 60),
)
def test_a_wrapper_with_an_id(wrapper, key, count):
    tools = [{"id": n, "name": f"Tool {n}", "grams": 500 + n} for n in range(1, count + 1)]
    graph = built({"tools.json": wrapper | {key: tools}})
    assert sizes(graph) == [1, count]
    assert graph.values(ID + "Tool/7", "grams") == [integer(507)]
    (kit,) = graph.subjects(key, Iri(ID + "Tool/7"))
    assert {name: graph.values(kit, name)[0] for name in wrapper} == wrapper


@variants(
    "files",
    wrapper_and_array={"cup.json": {"name": "Cup", "matches": MATCHES}, "teams.json": TEAMS},
    two_wrappers_and_lines={
        "2023.json": {"name": "Cup 2023", "matches": MATCHES[:20]},
        "2024.json": {"name": "Cup 2024", "matches": MATCHES[20:]},
        "teams.jsonl": lines(TEAMS),
    },
    page_and_keys={
        "matches.json": {"count": 40, "next": None, "results": MATCHES},
        "teams.json": {t["id"]: {"name": t["name"], "founded": t["founded"]} for t in TEAMS},
    },
    wrapper_and_folder={"cup.json": {"name": "Cup", "matches": MATCHES}}
    | {f"teams/{team['id']}.json": team for team in TEAMS},
)
def test_unlike_files(files):
    graph = built(files)
    assert graph.report["classes"].items() >= {("Match", 40), ("Team", 12)}
    assert len(graph.subjects()) == 52 + str(files).count("'Cup")
    assert graph.values(ID + "Match/40", "crowd") == [integer(1180)]
    assert graph.values(ID + "Team/2", "name") == ["Team 2"]


def cards(prefix):
    return [{"code": f"{prefix}-{n:02}", "name": f"Card {prefix} {n}", "cost": 0} for n in DOZEN]


@variants(
    "files",
    letters={f"sets/{letter}.json": cards(letter) for letter in "abcdefghij"},
    words={f"cards/{word}.jsonl": lines(cards(word)) for word in WORDS[:10]},
    plurals={f"sets/{word}s.json": cards(word) for word in WORDS[:10]},
    folders={f"sets/{year}/list.json": {"cards": cards(year)} for year in range(2010, 2020)},
)
def test_many_files_of_one_class(files):
    packs = [{"id": n, "title": f"Pack {n}", "released": f"2020-{n:02}-01"} for n in DOZEN]
    graph = built(files | {"packs.json": packs})
    assert sizes(graph) == [12, 120]
    assert graph.report["classes"]["Pack"] == 12


@pytest.mark.parametrize(
    ("names", "count"),
    [(["Person", "Org"], 1), (["Person", "Org"], 12), (["person", "org", "venue"], 12)],
)
def test_singular_table_names(names, count):
    ids = range(1, count + 1)
    graph = built({"db.json": {name: [{"id": n} for n in ids] for name in names}})
    assert graph.report["classes"] == {name.title(): count for name in names}
    assert set(graph.subjects()) == {f"{ID}{name.title()}/{n}" for name in names for n in ids}


@variants(
    "countries, cities",
    folder_and_file=("attic/trunk/countries", "cellar/cities.jsonl"),
    two_folders=("attic/countries", "cellar/trunk/cities"),
    two_files=("attic/trunk/countries.jsonl", "cellar/cities.jsonl"),
)
def test_two_dumps_in_unrelated_folders(countries, cities, tmp_path):
    def dump(name, records):
        if name.endswith(".jsonl"):
            write(name, lines(records))
        else:
            for record in records:
                write(f"{name}/{record['id']}.json", record)
        return tmp_path / name

    lands = [{"id": n, "name": f"Land {n}", "anthem": "Song"} for n in DOZEN]
    sources = [dump(countries, lands), dump(cities, TOWNS)]
    report = squashage.build(sources, "out.nq", base="https://e.org/")
    assert report["classes"] == {"City": 12, "Country": 12}
    assert conforms()

    files = ("out.nq", "out.prov.nq", "out.ontology.nq")
    terms = {term for name in files for quad in quads_in(name) for term in quad}
    names = {report["name"], *(str(term) for term in terms if str(term).startswith("<"))}
    local = ("attic", "trunk", "cellar", tmp_path.name)
    assert [name for name in names if any(part in name.lower() for part in local)] == []


FILMS = [{"id": n, "title": f"Film {n}", "minutes": 90 + n} for n in DOZEN]
ACTORS = [{"id": 100 + n, "name": f"Actor {n}", "born": 1950 + n} for n in range(20)]


@pytest.mark.parametrize("key", ["labels", "@type", "types"])
def test_a_class_in_a_list(key):
    nodes = [{key: ["Film"]} | film for film in FILMS] + [{key: ["Actor"]} | a for a in ACTORS]
    graph = built({"nodes.jsonl": lines(nodes)})
    assert graph.report["classes"] == {"Actor": 20, "Film": 12}
    assert graph.values(ID + "Film/2", "title") == ["Film 2"]


@pytest.mark.parametrize("one_file", [True, False])
def test_a_class_on_some_records_only(one_file):
    catalogue = {"id": "all", "description": "All that we have", "licence": "CC0"}
    items = [{"type": "Film"} | film for film in FILMS] + [{"type": "Actor"} | a for a in ACTORS]
    if one_file:
        graph = built({"all.jsonl": lines([catalogue, *items])})
    else:
        graph = built({"catalogue.json": catalogue} | {f"items/{i['id']}.json": i for i in items})
    other = class_of(graph, the_record(graph, "licence", "CC0"))
    assert graph.report["classes"] == {"Actor": 20, "Film": 12, other: 1}


@pytest.mark.parametrize(
    ("record", "place"),
    [
        (lambda kind, n, fields: {"model": f"shop.{kind}", "pk": n, "fields": fields}, 7777),
        (lambda kind, n, fields: {"model": f"shop.{kind}", "pk": n, "fields": fields}, 12000),
        (lambda kind, n, fields: {"type": kind, "id": n} | fields, 4321),
    ],
    ids=["fixture", "fixture_last", "type"],
)
def test_a_rare_class(record, place):
    records = [record("book", n, {"title": f"Book {n}", "isbn": "none"}) for n in range(1, 6001)]
    records += [record("shelf", n, {"room": "east", "wood": "oak"}) for n in range(1, 6001)]
    records.insert(place, record("rare", 5, {"motto": "Only one"}))
    graph = built({"shop.json": records})
    assert sizes(graph) == [1, 6000, 6000]
    book = the_record(graph, "title", "Book 5")
    assert book.endswith("Book/5")
    assert the_record(graph, "motto", "Only one") == book.replace("Book", "Rare")


@pytest.mark.parametrize(("key", "name"), [("_type", "Café"), ("type", "école"), ("@type", "학교")])
def test_one_name_in_two_spellings(key, name):
    spellings = [unicodedata.normalize(form, name) for form in ("NFC", "NFD")]
    places = [{key: spellings[town["id"] % 2]} | town for town in TOWNS]
    graph = built({"all.jsonl": lines(places + [{key: "Post"} | post for post in POSTS])})
    assert sizes(graph) == [12, 20]
    assert len({class_of(graph, the_record(graph, "name", town["name"])) for town in TOWNS}) == 1


WRAPPERS = {
    "fields": lambda kind, n, fields: {"model": f"shop.{kind}", "pk": n, "fields": fields},
    "attributes": lambda kind, n, fields: {"type": kind, "id": n, "attributes": fields},
    "source": lambda kind, n, fields: {"_index": f"{kind}s", "_id": str(n), "_source": fields},
    "properties": lambda kind, n, fields: {"type": kind, "id": n, "properties": fields},
}


@variants("wrap", **WRAPPERS)
def test_a_wrapper_around_the_fields(wrap):
    authors = [wrap("author", n, {"name": f"Author {n}", "born": 1900 + n}) for n in DOZEN]
    books = [wrap("book", n, {"title": f"T{n}", "author": n * 5 % 12 + 1}) for n in range(1, 31)]
    graph = built({"shop.json": authors + books})
    assert sizes(graph) == [12, 30]
    book = the_record(graph, "title", "T1")
    assert book.endswith("Book/1")
    assert graph.values(book, RDFS + "label") == ["T1"]
    assert graph.values(book, "author") == [Iri(the_record(graph, "name", "Author 6"))]


def test_a_member_of_a_wrapper_overwrites_no_field():
    cars = [WRAPPERS["fields"]("car", n, {"name": f"Car {n}", "model": "Estate"}) for n in DOZEN]
    graph = built({"shop.json": cars})
    car = the_record(graph, "name", "Car 1")
    assert graph.values(car, "model") == ["shop.car"]
    assert (("fields", "model"), "Estate") in leaves(graph, car)


def object_id(number):
    return f"65a1f0c2e4b0d93a7c{number:06x}"


@variants(
    "date, form",
    canonical=({"$numberLong": "1700000000000"}, lines),
    relaxed=("2023-11-14T22:13:20Z", lines),
    milliseconds_in_an_array=(1700000000000, list),
)
def test_mongodb(date, form):
    buyers = [{"_id": {"$oid": object_id(100 + n)}, "name": f"Buyer {n}"} for n in DOZEN]
    orders = [
        {
            "_id": {"$oid": object_id(n)},
            "total": {"$numberDecimal": "0.50"},
            "at": {"$date": date},
            "by": {"$oid": object_id(100 + n)},
            "parcels": [{"barcode": {"$numberLong": "9007199254740993"}}],
        }
        for n in DOZEN
    ]
    graph = built({"orders.json": form(orders), "buyers.json": form(buyers)})
    assert graph.report["classes"] == {"Buyer": 12, "Order": 12}
    order = f"{ID}Order/{object_id(1)}"
    assert graph.values(order, "total") == [("0.50", "decimal")]
    assert graph.values(order, "by") == [Iri(f"{ID}Buyer/{object_id(101)}")]
    assert set(graph.all("barcode")) == {integer(9007199254740993)}
    ((moment, datatype),) = graph.values(order, "at")
    assert datatype == "dateTime"
    assert datetime.fromisoformat(moment) == datetime.fromtimestamp(1700000000, UTC)


@variants(
    "form",
    export=lambda items: lines({"Item": item} for item in items),
    scan=lambda items: {"Items": items, "Count": 12, "ScannedCount": 12},
    bare=list,
)
def test_dynamodb(form):
    items = [
        {
            "id": {"S": f"o-{n}"},
            "qty": {"N": str(n)},
            "price": {"N": "1.10"},
            "paid": {"BOOL": False},
            "note": {"NULL": True},
            "tags": {"SS": ["gift", "rush"]},
            "stops": {"L": [{"M": {"zip": {"S": "01234"}}}]},
        }
        for n in DOZEN
    ]
    graph = built({"orders.json": form(items)})
    assert set(graph.subjects()) == {f"{ID}Order/o-{n}" for n in DOZEN}
    assert set(leaves(graph, ID + "Order/o-1")) == {
        (("id",), "o-1"),
        (("qty",), integer(1)),
        (("price",), ("1.10", "decimal")),
        (("paid",), ("false", "boolean")),
        (("tags",), "gift"),
        (("tags",), "rush"),
        (("stops", "zip"), "01234"),
    }


ROWS = [[n, word.title(), n + 0.5] for n, word in enumerate(WORDS, 1)]
COLUMNS = ["id", "name", "height"]


@variants(
    "dump",
    rows={"columns": COLUMNS, "data": ROWS},
    rows_with_an_index={"columns": COLUMNS, "index": list(range(12)), "data": ROWS},
    described_columns={
        "result": {"fields": [{"name": name, "type": "any"} for name in COLUMNS], "rows": ROWS}
    },
    columns={name: dict(enumerate(row[k] for row in ROWS)) for k, name in enumerate(COLUMNS)},
)
def test_columns_and_rows(dump):
    graph = built({"trees.json": dump})
    assert graph.report["classes"] == {"Tree": 12}
    for n, name, height in ROWS:
        assert graph.values(f"{ID}Tree/{n}", "name") == [name]
        assert graph.values(f"{ID}Tree/{n}", "height") == [(str(height), "decimal")]


READINGS = [[f"2024-01-{n:02}T00:00:00Z", n + 0.5, word] for n, word in enumerate(WORDS, 1)]


@variants("dump", array=READINGS, lines=lines(READINGS), wrapped={"values": READINGS})
def test_rows_with_no_names_are_records_or_get_advice_that_works(dump):
    source = write("readings.json", dump)
    try:
        report = squashage.build(source, "out.nq", base="https://e.org/")
        advice = None if report["records"]["projected"] == 12 else str(report["warnings"])
    except squashage.SquashageError as error:
        advice = str(error.fix)
    if advice is not None:
        flag = re.search(r"--records[ =]['\"]?([^\s'\"`]+)", advice)
        assert flag, advice
        squashage.build(source, "out.nq", base="https://e.org/", records=flag[1])

    graph = Graph("out.nq", vocabulary=VOCAB)
    records = [{text(value) for _, value in leaves(graph, s)} for s in graph.subjects()]
    assert len(records) == 12
    for row in READINGS:
        assert any(record >= set(map(str, row)) for record in records), row
    assert conforms()


LINES = [{"sku": f"A-{n}", "quantity": 2, "price": 4.5} for n in range(15)]
INVOICE = {"id": "INV-1", "customer": "Ann", "date": "2024-05-01", "total": 135, "lines": LINES}


@variants(
    "files, key, records, items",
    invoice=({"invoice.json": INVOICE}, "lines", 1, 15),
    long_invoice=({"invoice.json": INVOICE | {"lines": 20 * LINES}}, "lines", 1, 300),
    sum=({"invoice.json": {"id": "INV-1", "sum": 135, "lines": LINES}}, "lines", 1, 15),
    invoices=({f"{n}.json": INVOICE | {"id": f"INV-{n}"} for n in range(4)}, "lines", 4, 15),
)
def test_a_record_that_only_has_an_array(files, key, records, items):
    graph = built(files)
    assert [len(graph.values(subject, key)) for subject in graph.subjects()] == [items] * records
