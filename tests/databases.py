"""Relational databases with known keys, the layouts to write them in, and a score for their graphs.

database = generate(seed=1)
graph = build(json_lines(database))
score(graph, database).false  # links in the graph that the database does not have
"""

import io
import json
import random
import string
import tarfile
import uuid
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from urllib.parse import unquote

from graphs import Graph, Iri, lines, write

import squashage

VOCAB, ID = "https://e.org/vocab/", "https://e.org/id/"


@dataclass
class Link:
    """A column holds values of the column `by` of the table `target`."""

    target: "Table"
    by: str


@dataclass
class Table:
    """`key` names the primary key, and is None in a join table. `links` is by column."""

    noun: str
    key: str | None
    rows: list
    links: dict = field(default_factory=dict)

    @property
    def name(self):
        return plural(self.noun)

    @property
    def columns(self):
        return list(self.rows[0])

    def add(self, column, values):
        for row, value in zip(self.rows, values, strict=True):
            row[column] = value

    def keyed_rows(self):
        """Each row's key and its other columns. The rows of a join table are numbered."""
        for number, row in enumerate(self.rows, 1):
            yield row.get(self.key, number), {k: v for k, v in row.items() if k != self.key}


# Generating

PEOPLE = "author customer doctor driver employee student teacher user".split()
THINGS = """album article book branch category city company country course department festival film
    hotel invoice museum order product project recipe school shop supplier team ticket vehicle
    warehouse""".split()
ROLES = ["owner", "reviewer", "assignee", "approver", "contact"]
SIZES = [12, 18, 26, 40, 60, 90, 140]
SYLLABLES = "al ber cor da el fen gar hol is jun ka lor mi nor os pel ra sil tor ul ven wy".split()


def plural(noun):
    if noun.endswith("y"):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith("ch") else "s")


def word(rng):
    return "".join(rng.choices(SYLLABLES, k=rng.randint(2, 3)))


def token(rng, length, alphabet=string.ascii_letters + string.digits):
    return "".join(rng.choices(alphabet, k=length))


def random_uuid(rng):
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


def day(rng):
    return f"{rng.randint(2015, 2024)}-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"


def distinct(count, make):
    values = {}
    while len(values) < count:
        values[make()] = None
    return list(values)


def counting_from(first, count):
    return list(range(first, first + count))


# Each gives the keys of a table of n rows.
KEY_STYLES = {
    "dense": lambda rng, noun, n: counting_from(1, n),
    "gaps": lambda rng, noun, n: sorted(rng.sample(range(1, n * rng.randint(2, 8)), n)),
    "offset": lambda rng, noun, n: counting_from(rng.choice([101, 1001, 2001, 5001, 70001]), n),
    "uuid": lambda rng, noun, n: distinct(n, lambda: random_uuid(rng)),
    "short": lambda rng, noun, n: distinct(n, lambda: token(rng, 11)),
    "prefixed": lambda rng, noun, n: [f"{noun[:5].upper()}-{k:04}" for k in counting_from(1, n)],
    "natural": lambda rng, noun, n: distinct(n, lambda: token(rng, 3, string.ascii_uppercase)),
}

# Each gives one value.
ATTRIBUTES = {
    "active": lambda rng: rng.random() < 0.8,
    "colour": lambda rng: rng.choice(["red", "green", "blue", "black", "white"]),
    "created_at": lambda rng: f"{day(rng)}T{rng.randint(0, 23):02}:{rng.randint(0, 59):02}:00Z",
    "description": lambda rng: " ".join(word(rng) for _ in range(8)).capitalize() + ".",
    "language": lambda rng: rng.choice(["en", "de", "fr", "pt"]),
    "latitude": lambda rng: round(rng.uniform(35, 60), 4),
    "note": lambda rng: rng.choice([None, None, f"Ask {word(rng).title()} first"]),
    "phone": lambda rng: f"+44 20 7946 0{rng.randint(0, 999):03}",
    "started_on": day,
    "status": lambda rng: rng.choice(["new", "open", "open", "closed"]),
}

# Columns that look like keys or references and are neither. Each gives n values.
DECOYS = {
    "age": lambda rng, n: [round(rng.triangular(18, 80, 30)) for _ in range(n)],
    "amount": lambda rng, n: [1 + int(rng.lognormvariate(3, 1)) for _ in range(n)],
    "price": lambda rng, n: [round(rng.lognormvariate(3, 1), 2) for _ in range(n)],
    "quantity": lambda rng, n: [1 + int(rng.expovariate(0.3)) for _ in range(n)],
    "rating": lambda rng, n: rng.choices([1, 2, 3, 4, 5], [1, 1, 3, 5, 4], k=n),
    "year": lambda rng, n: [round(rng.triangular(1985, 2024, 2020)) for _ in range(n)],
    "rank": lambda rng, n: rng.sample(range(1, n + 1), n),
    "floor": lambda rng, n: [rng.randint(1, 6) for _ in range(n)],
    "tax_code": lambda rng, n: [1000 + 13 * rng.randint(1, 9) for _ in range(n)],
    "legacy_id": lambda rng, n: rng.sample(range(1, 20 * n), n),
    "terminal_id": lambda rng, n: [rng.randint(1, 4) for _ in range(n)],
    "stripe_customer_id": lambda rng, n: [f"cus_{token(rng, 14)}" for _ in range(n)],
    "trace_id": lambda rng, n: [random_uuid(rng) for _ in range(n)],
}


@dataclass
class Naming:
    """How one database spells its columns."""

    case: str  # "snake", "camel" or "pascal"
    bare: bool  # a reference is `user`, not `user_id`
    long_keys: bool  # the key of users is `user_id`, not `id`

    def column(self, name):
        if self.case == "snake":
            return name
        pascal = name.title().replace("_", "")
        return pascal if self.case == "pascal" else pascal[0].lower() + pascal[1:]

    def key(self, noun, style):
        key = "code" if style == "natural" else "id"
        return self.column(f"{noun}_{key}" if self.long_keys else key)

    def reference(self, name, target, many=False):
        if not self.bare:
            name += "_code" if target.key.lower().endswith("code") else "_id"
        return self.column(plural(name) if many else name)


def generate(seed):
    """A list of 3 to 7 tables. The same seed gives the same tables."""
    rng = random.Random(seed)
    case = rng.choice(["snake", "snake", "camel", "pascal"])
    naming = Naming(case, bare=rng.random() < 0.2, long_keys=rng.random() < 0.2)
    usual_style = rng.choice(["dense", "dense", *KEY_STYLES])
    count = rng.randint(3, 6)
    nouns = [rng.choice(PEOPLE), *rng.sample(THINGS, count - 1)]

    tables = []
    for noun, size in zip(nouns, rng.sample(SIZES, count), strict=True):
        style = usual_style if rng.random() < 0.7 else rng.choice(list(KEY_STYLES))
        table = plain_table(rng, naming, noun, style, size + rng.randint(0, size // 12))
        for target in rng.sample(tables, min(len(tables), rng.randint(1, 2))):
            add_reference(rng, naming, table, target)
        if rng.random() < 0.2:
            add_hierarchy(rng, naming, table)
        add_decoys(rng, naming, table, [other for other in nouns if other != noun])
        tables.append(table)
    if rng.random() < 0.4:
        tables.append(join_table(rng, naming, *rng.sample(tables, 2)))
    return tables


def plain_table(rng, naming, noun, style, size):
    table = Table(noun, naming.key(noun, style), [{} for _ in range(size)])
    table.add(table.key, KEY_STYLES[style](rng, noun, size))
    table.add(naming.column("name"), distinct(size, lambda: f"{word(rng)} {word(rng)}".title()))
    for name in rng.sample(list(ATTRIBUTES), rng.randint(2, 4)):
        table.add(naming.column(name), [ATTRIBUTES[name](rng) for _ in range(size)])
    return table


def add_reference(rng, naming, table, target):
    """A column that holds a key of `target`, a list of its keys, or its name."""
    kind = rng.choices(["key", "role", "list", "name"], [6, 2, 1.5, 1])[0]
    by = naming.column("name") if kind == "name" else target.key
    choices = [row[by] for row in target.rows]
    if kind == "list":
        column = naming.reference(target.noun, target, many=True)
        values = [rng.sample(choices, rng.randint(0, 4)) for _ in table.rows]
    else:
        name = rng.choice(ROLES) if kind == "role" and target.noun in PEOPLE else target.noun
        column = naming.column(name) if kind == "name" else naming.reference(name, target)
        values = rng.choices(choices, k=len(table.rows))
        if rng.random() < 0.25:
            values = [None if rng.random() < 0.2 else value for value in values]
        if rng.random() < 0.2:
            for place in rng.sample(range(len(values)), 1 + len(values) // 50):
                values[place] = deleted_key(rng, choices)
    table.add(column, values)
    table.links[column] = Link(target, by)


def deleted_key(rng, keys):
    """One like the others that no row has."""
    if isinstance(keys[0], int):
        return max(keys) + rng.randint(1, 3)
    key = rng.choice(keys)
    while key in keys:
        key = key[:-2] + rng.choice(keys)[-1] + rng.choice(keys)[-1]
    return key


def add_hierarchy(rng, naming, table):
    """A column that holds the key of an earlier row. The first two rows are roots."""
    column = naming.reference("manager" if table.noun in PEOPLE else "parent", table)
    keys = [row[table.key] for row in table.rows]
    table.add(column, [rng.choice(keys[:n]) if n > 1 else None for n in range(len(keys))])
    table.links[column] = Link(table, table.key)


def add_decoys(rng, naming, table, other_nouns):
    size = len(table.rows)
    for name in rng.sample(list(DECOYS), rng.randint(1, 3)):
        table.add(naming.column(name), DECOYS[name](rng, size))
    if rng.random() < 0.2:
        table.add(naming.column(f"{rng.choice(other_nouns)}_count"), DECOYS["quantity"](rng, size))


def join_table(rng, naming, *sides):
    def pair():
        return tuple(rng.choice(side.rows)[side.key] for side in sides)

    links = {naming.reference(side.noun, side): Link(side, side.key) for side in sides}
    rows = [dict(zip(links, keys, strict=True)) for keys in distinct(rng.randint(30, 120), pair)]
    return Table("_".join(side.noun for side in sides), None, rows, links)


# Layouts. Each takes the tables, and gives the content of each file by its name.


def arrays(tables):
    return {f"{table.name}.json": table.rows for table in tables}


def json_lines(tables):
    return {f"{table.name}.jsonl": lines(table.rows) for table in tables}


def one_object(tables):
    return {"db.json": {table.name: table.rows for table in tables}}


def keyed_by_id(tables):
    return {"db.json": {table.name: dict(table.keyed_rows()) for table in tables}}


def deep_envelope(tables):
    data = {table.name: table.rows for table in tables}
    return {"export.json": {"db": [{"meta": {"version": "5.2"}, "data": data}]}}


def phpmyadmin(tables):
    export = [
        {"type": "header", "version": "5.2.1", "comment": "Export to JSON plugin for PHPMyAdmin"},
        {"type": "database", "name": "demo"},
    ]
    export += [
        {"type": "table", "name": t.name, "database": "demo", "data": t.rows} for t in tables
    ]
    return {"demo.json": export}


def file_per_record(tables):
    return {
        f"{table.name}/{row.get(table.key, number)}.json": row
        for table in tables
        for number, row in enumerate(table.rows, 1)
    }


def pages(tables, size=25):
    files = {}
    for table in tables:
        for page, start in enumerate(range(0, len(table.rows), size), 1):
            is_last = start + size >= len(table.rows)
            files[f"{table.name}_page_{page}.json"] = {
                "count": len(table.rows),
                "next": None if is_last else f"https://api.e.org/{table.name}?page={page + 1}",
                "results": table.rows[start : start + size],
            }
    return files


def shuffled_rows(tables):
    rows = [{"type": table.noun} | row for table in tables for row in table.rows]
    random.Random(0).shuffle(rows)
    return rows


def type_field(tables):
    return {"all.jsonl": lines(shuffled_rows(tables))}


def django(tables):
    fixture = [
        {"model": "demo." + table.noun.replace("_", ""), "pk": key, "fields": fields}
        for table in tables
        for key, fields in table.keyed_rows()
    ]
    return {"fixture.json": fixture}


def json_api(tables):
    def linkage(value, target):
        if isinstance(value, list):
            return [linkage(item, target) for item in value]
        return None if value is None else {"type": target.name, "id": str(value)}

    def resource(table, key, fields):
        relationships = {
            column: {"data": linkage(fields.pop(column), link.target)}
            for column, link in table.links.items()
            if link.by == link.target.key
        }
        members = {"attributes": fields, "relationships": relationships}
        return {"type": table.name, "id": str(key)} | {k: v for k, v in members.items() if v}

    return {
        f"{table.name}.json": {"data": [resource(table, *row) for row in table.keyed_rows()]}
        for table in tables
    }


def mongodb(tables):
    def typed(value):
        if isinstance(value, list):
            return [typed(item) for item in value]
        tag = {int: "$numberInt", float: "$numberDecimal"}.get(type(value))
        return {tag: str(value)} if tag else value

    def document(table, key, fields):
        identity = typed(key) if table.key else {"$oid": f"65a1f0c2e4b0d93a7c{key:06x}"}
        return {"_id": identity} | {column: typed(value) for column, value in fields.items()}

    return {
        f"{table.name}.json": lines(document(table, *row) for row in table.keyed_rows())
        for table in tables
    }


def dynamodb(tables):
    def typed(value):
        if value is None:
            return {"NULL": True}
        if isinstance(value, list):
            return {"L": [typed(item) for item in value]}
        if isinstance(value, bool):
            return {"BOOL": value}
        return {"S": value} if isinstance(value, str) else {"N": str(value)}

    def item(row):
        return {"Item": {column: typed(value) for column, value in row.items()}}

    return {f"{table.name}.json": lines(map(item, table.rows)) for table in tables}


def elasticsearch(tables):
    def response(table):
        rng = random.Random(table.name)
        hits = [
            {
                "_index": table.name,
                "_id": str(row[table.key]) if table.key else token(rng, 20),
                "_score": 1.0,
                "_source": row,
            }
            for row in table.rows
        ]
        total = {"value": len(hits), "relation": "eq"}
        return {"took": 3, "timed_out": False, "hits": {"total": total, "hits": hits}}

    return {f"{table.name}.json": response(table) for table in tables}


def columns_and_rows(tables):
    return {
        f"{t.name}.json": {"columns": t.columns, "data": [list(row.values()) for row in t.rows]}
        for t in tables
    }


def pandas_columns(tables):
    return {
        f"{t.name}.json": {c: dict(enumerate(row[c] for row in t.rows)) for c in t.columns}
        for t in tables
    }


def tar_archive(tables):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in json_lines(tables).items():
            member = tarfile.TarInfo(f"export/{name}")
            member.size = len(text.encode())
            archive.addfile(member, io.BytesIO(text.encode()))
    return {"export.tar.gz": buffer.getvalue()}


def utf_16(tables):
    return {name: json.dumps(rows).encode("utf-16") for name, rows in arrays(tables).items()}


def rfc_7464(tables):
    return {"all.json-seq": "".join(f"\x1e{json.dumps(row)}\n" for row in shuffled_rows(tables))}


LAYOUTS = {
    layout.__name__: layout
    for layout in (
        arrays,
        json_lines,
        one_object,
        keyed_by_id,
        deep_envelope,
        phpmyadmin,
        file_per_record,
        pages,
        type_field,
        django,
        json_api,
        mongodb,
        dynamodb,
        elasticsearch,
        columns_and_rows,
        pandas_columns,
        tar_archive,
        utf_16,
        rfc_7464,
    )
}


def build(files, folder="."):
    """Writes the files in `folder`/dump, and builds them with no config into `folder`/out.nq."""
    dump, out = Path(folder, "dump"), Path(folder, "out.nq")
    paths = [write(dump / name, content) for name, content in files.items()]
    report = squashage.build(paths[0] if len(paths) == 1 else dump, out, base="https://e.org/")
    return Graph(out, report, VOCAB)


# Reading a graph back


def class_of(graph, subject):
    """From its type or, for a target that was minted, from its IRI."""
    names = [name.removeprefix(VOCAB) for name in graph.types(subject) if name.startswith(VOCAB)]
    return min(names, default=subject.removeprefix(ID).partition("/")[0])


def table_of(class_name, tables):
    """`BookAuthor` is the table book_authors, and so is Django's `DemoBookauthor`."""
    name = class_name.lower().removeprefix("demo")
    return next((table for table in tables if table.noun.replace("_", "") == name), None)


def tail(iri):
    return unquote(iri.rpartition("/")[2])


def text(value):
    return value[0] if isinstance(value, tuple) else str(value)


def leaves(graph, node, path=()):
    """The literals and edges of a record and of its nested nodes, each with the keys to it."""
    for predicate, values in graph.nodes.get(str(node), {}).items():
        if predicate.startswith(VOCAB) and not predicate.endswith(":seq"):
            keys = (*path, unquote(predicate.removeprefix(VOCAB)))
            for value in values:
                if isinstance(value, Iri) and "#" in value:
                    yield from leaves(graph, value, keys)
                else:
                    yield keys, value


def column_at(path, table):
    """JSON:API has the column `user` at relationships/user/data, beside the target's `type`."""
    if path[-1] == "type":
        return None
    return next((key for key in path if key in table.columns), None)


def row_of(graph, subject, table):
    """The row whose key is in the IRI, or in a field: a layout may give that any name."""
    rows = {str(row[table.key]): row for row in table.rows}
    candidates = [tail(subject)] + [
        text(value)
        for path, value in leaves(graph, subject)
        if column_at(path, table) in (table.key, None)
    ]
    return next((rows[key] for key in candidates if key in rows), None)


def cells_of_row(row, table):
    """A row as a set of (column, value). Keys are text, as some layouts have no other kind."""
    cells = set()
    for column, content in row.items():
        for value in content if isinstance(content, list) else [content]:
            if value is None:
                continue
            if column == table.key or column in table.links or isinstance(value, str):
                cells.add((column, str(value)))
            else:
                cells.add((column, value if isinstance(value, bool) else Decimal(str(value))))
    return frozenset(cells)


def cells_of_record(graph, subject, table):
    """A record in the form of `cells_of_row`, without the fields that its layout added."""
    cells = set()
    if table.key and (row := row_of(graph, subject, table)):
        cells.add((table.key, str(row[table.key])))
    for path, value in leaves(graph, subject):
        column = column_at(path, table)
        if column in table.links:
            cells.add((column, referred_to(graph, value, table.links[column])))
        elif column not in (table.key, None) and path == (column,):
            cells.add((column, python_value(value)))
    return frozenset(cells)


def referred_to(graph, value, link):
    """The value that a reference had in the dump, whether or not it became an edge."""
    if not isinstance(value, Iri):
        return text(value)
    row = row_of(graph, value, link.target)
    return str(row[link.by]) if row else tail(value)


def python_value(value):
    datatype = value[1] if isinstance(value, tuple) else None
    if datatype in ("integer", "decimal"):
        return Decimal(value[0])
    return value[0] == "true" if datatype == "boolean" else text(value)


def records_by_table(graph, tables):
    """The subjects of each table, by its noun. Those of any other class are left out."""
    subjects = {table.noun: [] for table in tables}
    for subject in graph.subjects():
        if table := table_of(class_of(graph, subject), tables):
            subjects[table.noun].append(subject)
    return subjects


# Scoring


@dataclass
class Score:
    """Sets of (class, field, target class)."""

    found: set
    missed: set
    false: set


def score(graph, tables):
    """Holds the edges of a graph against the known links. One wrong edge makes a false field."""

    def noun(subject):
        name = class_of(graph, subject)
        table = table_of(name, tables)
        return table.noun if table else name

    known = {(t.noun, column, link.target.noun) for t in tables for column, link in t.links.items()}
    made = set()
    for subject in graph.subjects():
        table = table_of(class_of(graph, subject), tables)
        for path, value in leaves(graph, subject):
            if isinstance(value, Iri):
                column = column_at(path, table) if table else None
                made.add((noun(subject), column or "/".join(path), noun(value)))
    return Score(found=made & known, missed=known - made, false=made - known)


def has_right_identity(graph, table, tables):
    """Each IRI ends in its row's key, or in the column that other tables refer to it by.

    In a join table, it ends in the keys of both sides.
    """
    subjects = records_by_table(graph, tables)[table.noun]
    if len(subjects) != len(table.rows):
        return False
    if table.key is None:
        pairs = {"/".join(map(str, row.values())) for row in table.rows}
        return {"/".join(map(unquote, one.split("/")[-2:])) for one in subjects} == pairs

    # The name tells which row a record is: a rank has the same values as a dense key.
    name = table.columns[1]
    identities = {
        (tail(subject), text(value))
        for subject in subjects
        for path, value in leaves(graph, subject)
        if name in path
    }
    used = {link.by for t in tables for link in t.links.values() if link.target is table}
    return any(
        identities == {(str(row[column]), row[name]) for row in table.rows}
        for column in {table.key, *used}
    )
