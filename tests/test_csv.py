"""CSV as people save it."""

import gzip
import zipfile
from pathlib import Path

import pytest
import servers
from graphs import Graph, conforms, quads_in, read_json, run, write

import squashage
from squashage.sources.csv_text import rows

BASE = "https://e.org/"
HEADER = "id,name,price,zip,opened,open"
ROWS = [
    '1,"Ash, Ltd",1.5,007,2024-01-31,true',
    '2,"Two\nlines",20.25,010,2024-02-13,false',
    '3,"The ""Oak""",3.75,123,,true',
    "4,Łódź,4.5,456,2024-03-01,false",
]
CLEAN = "\n".join([HEADER, *ROWS, ""])
SEMICOLONS = (
    'id;name;price;zip;opened;open\n1;Ash, Ltd;1,5;007;31.01.2024;TRUE\n2;"Two\nlines";20,25;010;'
    '13.02.2024;FALSE\n3;"The ""Oak""";3,75;123;;TRUE\n4;Łódź;4,5;456;01.03.2024;FALSE\n'
)


def built(text, name="shops.csv", **options):
    report = squashage.build(write(name, text), "out.nq", base=BASE, **options)
    return Graph("out.nq", report, vocabulary=f"{BASE}vocab/")


def records(text, name="shops.csv", **options):
    """Each record's texts, in the file's order, and the warnings' counts."""
    graph = built(text, name, **options)
    found = {}
    for quad in graph.quads:
        if quad.predicate.value.startswith(f"{BASE}vocab/"):
            key = quad.predicate.value.removeprefix(f"{BASE}vocab/")
            found.setdefault(quad.subject, {})[key] = quad.object.value
    return list(found.values()), {one["code"]: one["count"] for one in graph.report["warnings"]}


def quarantined():
    found = map(read_json, Path("quarantine").glob("*/*.json"))
    return sorted((one["source"]["line"], one["error"]["code"], one["text"]) for one in found)


def test_cells_are_typed_by_their_column():
    graph = built(CLEAN)
    assert graph.report["classes"] == {"Shop": 4}
    assert sorted(graph.all("id")) == [(str(n), "integer") for n in range(1, 5)]
    assert ("20.25", "decimal") in graph.all("price")
    assert sorted(graph.all("zip")) == ["007", "010", "123", "456"]
    assert len(graph.all("opened")) == 3
    assert set(graph.all("open")) == {("true", "boolean"), ("false", "boolean")}
    assert sorted(graph.all("name")) == ["Ash, Ltd", 'The "Oak"', "Two\nlines", "Łódź"]
    assert conforms()
    run("verify", "out.nq", "shops.csv", "--base", BASE)


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        (SEMICOLONS, 0),
        ("sep=;\n" + SEMICOLONS, 0),
        (SEMICOLONS.replace(";", "\t"), 0),
        (SEMICOLONS.replace(";", "|"), 0),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), 0),
        (CLEAN.replace("\n", "\r"), 0),
        (CLEAN.rstrip(), 0),
        ("\n".join([HEADER, *[row.replace(",", ".0,", 1) for row in ROWS]]), 0),
        ("\n\n" + "\n,,,,,\n  \n\n".join([HEADER, *ROWS]), 0),
        (SEMICOLONS.replace(";", " ; "), 0),
        ("".join(f"{line},\n" for line in [HEADER, *ROWS]), 0),
        (HEADER + "\n" + "".join(f"{line},\n" for line in ROWS), 0),
        ("\n".join([HEADER + ",", *ROWS]), 0),
        ("".join(f",{line}\n" for line in [HEADER, *ROWS]), 0),
        ("Shops of 2024\n" + CLEAN, 1),
        ("Shops, by id; 2024\nExported:;2024-05-01\n\n" + SEMICOLONS, 2),
        ("Shops,,,,,\nExported,2024-05-01,,,,\n,,,,,\n" + CLEAN, 2),
        ('# "Shops\n' + CLEAN, 1),
        (CLEAN + "Total,,30,,,\n", 1),
        (CLEAN + ",Grand total:,30.00,,,\n", 1),
        (CLEAN + ",,30,,,\n", 1),
        (CLEAN + "\nSource: the census\n", 1),
        (CLEAN + "Source: the census,,,,,\n", 1),
        ("\n".join([HEADER, *ROWS[:2], "\ufeff" + HEADER, *ROWS[2:]]), 1),
        ("\n".join([HEADER, "Nr,Name,EUR,PLZ,Tag,offen", *ROWS]), 1),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_files_graph(text, left_out):
    clean = set(built(CLEAN).quads)
    graph = built(text)
    assert set(graph.quads) == clean
    assert graph.report["records"]["quarantined"] == 0
    assert [one["count"] for one in graph.report["warnings"]] == [left_out] * bool(left_out)


@pytest.mark.parametrize(
    ("text", "expected", "warnings"),
    [
        ("name\nAsh\nOak\n", [{"name": "Ash"}, {"name": "Oak"}], {}),
        ("a,b\nx,y\n", [{"a": "x", "b": "y"}], {}),
        (",a\n0,x\n", [{"column1": "0", "a": "x"}], {}),
        ("a,a,,b\nw,x,y,z\n", [{"a": "w", "a_2": "x", "column3": "y", "b": "z"}], {}),
        ("land,2019,2020\nPeru,1,2\n", [{"land": "Peru", "2019": "1", "2020": "2"}], {}),
        ("Source,Census\n\nid,n\n1,5\n", [{"id": "1", "n": "5"}], {"CSV_ROWS_LEFT_OUT": 1}),
        ("k,v\n\nname,Ash\ntitle,Dr\n", [{"k": "name", "v": "Ash"}, {"k": "title", "v": "Dr"}], {}),
        ("7,Ash\n9,Oak\n", [{"column1": "7", "column2": "Ash"}, {"column1": "9", "column2": "Oak"}], {"CSV_NO_HEADER": 1}),
        ('a\tb\n"Weird" Al\t5"\n"open\tx\ny\tz\n', [{"a": '"Weird" Al', "b": '5"'}, {"a": '"open', "b": "x"}, {"a": "y", "b": "z"}], {}),
        ("a,p\nx,1e-05\ny,0.5\n", [{"a": "x", "p": "0.00001"}, {"a": "y", "p": "0.5"}], {}),
        ("firm,n\nBP,3\nEni,5\nAral,1\nTotal,4\n", [{"firm": f, "n": n} for f, n in [("BP", "3"), ("Eni", "5"), ("Aral", "1"), ("Total", "4")]], {"CSV_ROWS_DOUBTFUL": 1}),
        ("a,p\nw,(4.5)\nx,2.25-\ny,−3\nz,#DIV/0!\n", [{"a": "w", "p": "-4.5"}, {"a": "x", "p": "-2.25"}, {"a": "y", "p": "-3"}, {"a": "z"}], {}),
        ("a,note,life\nx,(1),1990-\n", [{"a": "x", "note": "(1)", "life": "1990-"}], {}),
        ("firm,n\nBP,3\nEni,5\nTotal,8\n", [{"firm": "BP", "n": "3"}, {"firm": "Eni", "n": "5"}], {"CSV_ROWS_LEFT_OUT": 1}),
    ],
)  # fmt: skip
def test_headers_quotes_and_totals(text, expected, warnings):
    assert records(text) == (expected, warnings)


@pytest.mark.parametrize(
    ("text", "names", "count", "warning"),
    [
        ("geo,2019,2020 / AL,..,.. / AT,1.2,3.4 / BE,2.2,1.4", "geo", 3, None),
        ("who,a,b / Ann,unknown,unknown / Bo,1,3 / Cy,2,1", "who", 3, None),
        ("who,a,b / ,kg,°C / Bo,1,3 / Cy,2,1", "who", 2, "CSV_ROWS_LEFT_OUT"),
        ("key,value / title,My site / port,8080", "key", 2, None),
        ("book,author / Emma,Austen / Your Name,Shinkai / 1984,Orwell", "book", 3, None),
        (",city,score / ann,Oslo,absent / bo,Rome,4", "city", 2, None),
        ("a,b,zip,, / Ann,Lee,SW1A,x, / Bo,Kim,10115,, / Cy,Fox,3000,,", "zip", 3, None),
        ("state,2022 / Ohio,-29.1 / Utah,3.5", "2022", 2, None),
        ("region,0-14,65+ / North,12,30 / South,11,28", "0-14", 2, None),
        ("# made by x, v2, 2020 / a,b,n / x,y,1 / z,y,2", "n", 2, "CSV_ROWS_LEFT_OUT"),
        ("Ann,ann@e.org / Bo,bo@e.org", "column1", 2, "CSV_NO_HEADER"),
        ("Ann,2020-01-01,2020-02-01 / Bo,2020-03-01,2020-04-01", "column1", 2, "CSV_NO_HEADER"),
        ("Ann,1,2,3 / Bo,4,4,1", "column1", 2, "CSV_NO_HEADER"),
        ("firm,land,n / A,NL,3 / B,UK,2 / C,UK,1 / Total,,9 / D,IT,1", "firm", 5, "CSV_ROWS_DOUBTFUL"),
        ("who,n / Ann,1 / Bo,1 / Di,1 / ,3 / Cy,9", "who", 5, None),
        ("word / the / word / of", "word", 3, None),
        ("id,who / 1,Ann / 2,Bo /  / sku,price / A1,5", "who", 4, "CSV_ROWS_DOUBTFUL"),
        ("id,who,note / 1,Ann / 2,Bo / 3,Cy,hi / 4,Di", "note", 4, "CSV_ROWS_SHORT"),
        ('id\ttext\tn / 1\t"Hello\t5 / 2\tfoo\t6 / 3\tbye"\t7', "text", 3, None),
    ],
)  # fmt: skip
def test_a_row_is_left_out_only_for_a_good_reason(text, names, count, warning):
    found, warnings = records(text.replace(" / ", "\n"))
    assert (len(found), list(warnings)) == (count, [warning] * bool(warning))
    assert any(names in record for record in found)


def test_verify_counts_the_rows_that_were_left_out():
    built("Shops\n" + CLEAN)
    assert "no record  1 of the rows" in run("verify", "out.nq", "shops.csv", "--base", BASE).stdout


def test_a_separator_makes_csv_of_txt_files_and_of_standard_input():
    with zipfile.ZipFile("feed.zip", "w") as archive:
        archive.writestr("stops.txt", "stop_id,stop_name,zone\nA1,Hall,1\nB2,Pier,1\n")
        archive.writestr("trips.txt", "trip_id,stop_id\nT7,A1\nT8,B2\n")
    assert "--separator" in run("build", "feed.zip", status=2).stderr
    assert "--separator" in run("build", write("a.txt", "a,b,c\nx,y,z\n"), status=2).stderr
    report = squashage.build("feed.zip", "out.nq", separator=",")
    assert (report["classes"], report["links"]["resolved"]) == ({"Stop": 2, "Trip": 2}, 2)
    assert "4 records" in run("build", "-", "--separator", ",", stdin=CLEAN).stderr


def test_a_faulty_row_costs_only_itself_and_is_known_by_its_line():
    faulty = ["5,Elm", "6,Elm, Ltd,1.5,111,2024-01-01,true", '7,"Fir,1.5,111,2024-01-01,true']
    text = "\n".join(["Shops", HEADER, ROWS[0], ROWS[1], *faulty, *ROWS[2:]])
    said = run("build", write("shops.csv", text), "-o", "out.nq", status=1).stderr
    assert "shops.csv, line 6: the row has 2 cells, and the table 6 columns" in said
    codes = ["CSV_ROW_RAGGED", "CSV_ROW_RAGGED", "CSV_QUOTE_INVALID"]
    assert quarantined() == list(zip([6, 7, 8], codes, faulty, strict=True))
    sources = {quad.object.value.partition("shops.csv#")[2] for quad in quads_in("out.prov.nq")}
    assert sources - {""} == {"line=3", "line=4", "line=9", "line=10"}
    assert "shops.csv, line 9" in run("explain", "shops.csv:6").stdout


def test_rows_are_the_same_read_one_by_one_or_many_at_once(monkeypatch):
    lines = [f"{n}, Shop {n} ,{n % 7 or ''},{'x' * 200}," for n in range(12_000)]
    odd = {2500: "2500,Short", 4600: ",,,,", 6700: "id,name,n,note,", 8800: "Total,,99,,"}
    text = "id,name,n,note,\n" + "\n".join(odd.get(n, line) for n, line in enumerate(lines))
    graph = built(text)
    assert graph.report["records"]["projected"] == 12_000 - 4
    assert (graph.warning("CSV_ROWS_LEFT_OUT")["count"], quarantined()[0][0]) == (2, 2502)
    derived = [quad for quad in quads_in("out.prov.nq") if "#line=" in quad.object.value]
    assert {
        int(quad.object.value.rpartition("=")[2]) - int(quad.subject.value.rpartition("/")[2])
        for quad in derived
    } == {2}
    monkeypatch.setattr(rows.RowReader, "peek_run", lambda _: None)
    assert built(text).quads == graph.quads


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16", "utf-16-le"])
def test_a_file_that_is_not_utf8_names_the_key_to_set(encoding):
    clean = set(built(CLEAN).quads)
    write("shops.csv", CLEAN.encode(encoding))
    said = run("build", "shops.csv", status=2).stderr
    assert f"shops.csv, line {1 if encoding == 'utf-16' else 6}: the text is not UTF-8" in said
    assert "input.encoding" in said
    run("init", "shops.csv", "--encoding", encoding, "--base", BASE, "-o", "out.nq")
    run("build")
    assert set(quads_in("out.nq")) == clean
    assert "not an encoding" in run("build", "shops.csv", "--encoding", "hex", status=2).stderr


def test_the_separator_and_the_header_can_be_given():
    assert records("a b\nx y\n", separator=" ")[0] == [{"a": "x", "b": "y"}]
    assert records("a,b\n1,2\nx,y\n", header_line=2)[0] == [{"1": "x", "2": "y"}]
    assert records("x,y\n", header_line=0) == ([{"column1": "x", "column2": "y"}], {})
    write("in/a.csv", "n\né\n".encode("cp1252"))
    write("in/b.csv", "n\né\n")
    config = {"input": {"endings": [".csv"], "encoding": {"a.csv": "cp1252"}}}
    squashage.build("in", "out.nq", config=config)
    assert Path("out.nq").read_text(encoding="utf-8").count('"é"') == 2


def test_tables_link_to_json_and_may_be_packed_or_served():
    write("in/shops.csv.gz", gzip.compress(CLEAN.encode()))
    write("in/owners.json", [{"id": n, "name": f"Owner {n}", "shop_id": n} for n in (1, 2, 4)])
    with zipfile.ZipFile("in/more.zip", "w") as archive:
        archive.writestr("sales.tsv", "id\tshop_id\n7\t1\n8\t3\n9\t3\n")
    report = squashage.build("in", "out.nq")
    assert (report["classes"], report["links"]["resolved"]) == (
        {"Owner": 3, "Sale": 3, "Shop": 4},
        6,
    )

    def answer(request):
        request.reply(200, CLEAN.encode(), {"Content-Type": "text/csv"})

    with servers.web_server(answer) as site:
        assert squashage.build(f"{site}/shops", "out.nq")["classes"] == {"Shop": 4}


def test_a_stored_config_reads_what_it_read_and_says_what_else_it_could():
    write("in/owners.json", [{"id": 1, "name": "Ann", "shop_id": 2}, {"id": 2, "name": "Bo"}])
    run("init", "in", "-o", "out.nq")
    run("build")
    before = Path("out.nq").read_bytes()
    write("in/shops.csv", CLEAN)
    said = " ".join(run("build").stderr.split())
    assert Path("out.nq").read_bytes() == before
    assert "These files could be read too: shops.csv" in said
    config = Path("squashage.config.jsonc")
    write(config, config.read_text().replace('"basePath"', '"endings": [".csv"], "basePath"'))
    run("init", "--update")
    run("build")
    assert read_json("out.report.json")["classes"] == {"Owner": 2, "Shop": 4}


@pytest.mark.parametrize("name", ["size", 'size in "', "a\\b", "two\nlines"])
def test_a_long_file_keeps_a_column_of_any_name(name):
    header = 'id,"{}"\n'.format(name.replace('"', '""'))
    graph = built(header + "".join(f"{n},s{n}\n" for n in range(1, 6001)))
    found = [quad for quad in graph.quads if quad.predicate.value.startswith(f"{BASE}vocab/")]
    assert len({quad.predicate for quad in found}) == 2
    assert {quad.object.value for quad in found} >= {f"s{n}" for n in range(1, 6001)}
