"""Squashage against its peers. docs/performance.md gives the method and the figures.

python benchmarks/run.py [--rounds N] [SUITE...]
"""

import argparse
import compileall
import json
import shlex
import shutil
import subprocess
import sys

import using_graphs
from contenders import HERE, SQUASHAGE, WORK, build, initialised, made, peer
from inputs import CORPORA, KINDS
from timing import Contender, race, table

HAS_POKEAPI = (CORPORA / "pokeapi.tar.xz").exists()


def pyoxigraph(name, folder):
    command = [*peer("pyoxigraph", "pyoxigraph_json_ld.py"), made(f"{name}.jsonld"), "out.nq"]
    return Contender("pyoxigraph", command, folder, "out.nq")


def floors(name, ours):
    """They only read the input as a build does, and write as many bytes as `ours` did."""
    command = [sys.executable, HERE / "peers/floor.py", made(name), "out.bin", ours.bytes_written]
    return [
        Contender("floor", command, ours.folder),
        Contender("floor, with a second reading that hashes", [*command, "survey"], ours.folder),
    ]


def without_the_walk(name, ours, *others):
    """The same builds, with all that is left if a record's triples cost nothing to make."""
    with made(name).open("rb") as dump:
        size = ours.output_bytes // sum(1 for _ in dump)
    program = [sys.executable, HERE / "peers/no_walk.py", size]
    return [
        Contender(f"{one.name}, no walk", [*program, *one.command[1:]], one.folder, one.output)
        for one in (ours, *others)
    ]


def first_record_alone(name, folder):
    """The same config and schemas, to show what a build costs before it has any work to share."""
    from squashage.config import jsonc

    with made(name).open("rb") as dump:
        (folder / "first.jsonl").write_bytes(dump.readline())
    config = jsonc.read(folder / "squashage.config.jsonc")
    config["input"]["basePath"] = "first.jsonl"
    (folder / "first.json").write_text(json.dumps(config))
    return build("its first record alone", folder, "--config", "first.json")


def against_peers(name, rounds):
    folder, array = initialised(f"{name}.jsonl"), initialised(f"{name}.json")
    ours = build("`build` from its config", folder)
    surveying = build("`build DUMP`", folder, made(f"{name}.jsonl"))
    ours.run()
    contenders = [
        ours,
        surveying,
        build("one worker", folder, workers=1),
        build("one array", array),
        build("one array, one worker", array, workers=1),
        *[
            build(title, folder, out=f"out.{ending}")
            for title, ending in (("Turtle", "ttl"), ("TriG", "trig"), ("JSON-LD", "jsonld"))
        ],
        first_record_alone(f"{name}.jsonl", folder),
        *without_the_walk(f"{name}.jsonl", ours, surveying),
        *floors(f"{name}.jsonl", ours),
        pyoxigraph(name, folder),
        Contender(
            "maplib",
            [*peer("maplib", "maplib_map_json.py"), made(f"{name}.json"), "out.nt"],
            folder,
            "out.nt",
        ),
    ]
    if name == "catalogue":
        contenders.append(
            Contender(
                "Morph-KGC",
                [*peer("morph-kgc", "morph_kgc_mapping.py"), made(f"{name}.json"), "out.nt"],
                folder,
                "out.nt",
            )
        )
    ours.times.clear()
    race(contenders, rounds)
    return table(name, contenders, ours)


def pokeapi(rounds):
    if not HAS_POKEAPI:
        return ["pokeapi is skipped: SQUASHAGE_CORPORA names no folder with pokeapi.tar.xz.", ""]
    return against_peers("pokeapi", rounds)


def linked(rounds):
    folder = initialised("linked.jsonl")
    ours = build("`build` from its config", folder)
    surveying = build("`build DUMP`", folder, made("linked.jsonl"))
    ours.run()
    ours.times.clear()
    contenders = [
        ours,
        surveying,
        build("one worker", folder, workers=1),
        first_record_alone("linked.jsonl", folder),
        *without_the_walk("linked.jsonl", ours, surveying),
        *floors("linked.jsonl", ours),
        pyoxigraph("linked", folder),
    ]
    race(contenders, rounds)
    return table("500,000 small linked records", contenders, contenders[0])


def nearest_peer(rounds):
    """Only what is compared with pyoxigraph, so that there is time for many rounds."""
    for name in ("catalogue", "pokeapi") if HAS_POKEAPI else ("catalogue",):
        folder = initialised(f"{name}.jsonl")
        contenders = [
            build("`build` from its config", folder),
            build("`build DUMP`", folder, made(f"{name}.jsonl")),
            pyoxigraph(name, folder),
        ]
        race(contenders, rounds)
        yield from table(name, contenders, contenders[0])


def nested(rounds):
    contenders = [
        build("flat", initialised("linked.jsonl")),
        build("in 2,000 parents of 250", initialised("families.jsonl")),
    ]
    race(contenders, rounds)
    return table("500,000 small linked records, nested", contenders, contenders[0])


def as_csv(rounds):
    lines, rows = initialised("linked.jsonl"), initialised("linked.csv")
    contenders = [
        build("JSON Lines, from a config", lines),
        build("CSV, from a config", rows),
        build("JSON Lines, `build DUMP`", lines, made("linked.jsonl")),
        build("CSV, `build DUMP`", rows, made("linked.csv")),
    ]
    race(contenders, rounds)
    # One round: this row is about memory.
    larger = build("CSV of ten times the rows, `build DUMP`", WORK, made("small.csv"))
    race([larger], 1)
    return table("500,000 small linked records, as CSV", [*contenders, larger], contenders[0])


def giants(_):
    """One round: this suite is about memory."""
    contenders = [
        build("from a config", initialised("giants.jsonl")),
        build("`build DUMP`", WORK, made("giants.jsonl")),
    ]
    race(contenders, 1)
    return table("Two records of 5 MB", contenders, contenders[0])


def many_files(rounds):
    read_all = f"find {shlex.quote(str(made('files')))} -type f -print0 | xargs -0 cat"
    contenders = [
        Contender("`cat`", ["sh", "-c", read_all], WORK),
        build("JSON Lines, from a config", initialised("files.jsonl")),
        build("files, from a config", initialised("files")),
        build("JSON Lines, `build DUMP`", WORK, made("files.jsonl")),
        build("files, `build DUMP`", WORK, made("files")),
    ]
    race(contenders, rounds)
    return table("100,000 files of one record each", contenders, contenders[0])


def uncompiled(rounds):
    source = WORK / "uncompiled"
    shutil.rmtree(source, ignore_errors=True)
    shutil.copytree(HERE.parent / "src", source, ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    folder = initialised("catalogue.jsonl")
    contenders = [build("compiled", folder), build("not compiled", folder)]
    contenders[0].run()
    contenders[0].times.clear()
    contenders += without_the_walk("catalogue.jsonl", contenders[0])
    contenders[2].name = "not compiled, no walk"
    for one in contenders[1:]:
        one.command[:0] = ["env", f"PYTHONPATH={source}"]
    race(contenders, rounds)
    return table("The catalogue, with no C compiler", contenders, contenders[0])


def growth(rounds):
    one, ten = initialised("catalogue.jsonl"), initialised("catalogue10.jsonl")
    contenders = [
        build("13,653 records", one),
        build("136,530 records", ten),
        build("136,530 records, `build DUMP`", ten, made("catalogue10.jsonl")),
    ]
    race(contenders, rounds)
    return table("Ten times the records", contenders, contenders[0])


def small_records(_):
    """One round: this suite is about memory."""
    contenders = [
        build(f"`build DUMP`, {form}", WORK, made(name))
        for form, name in (("JSON Lines", "small.jsonl"), ("one array", "small.json"))
    ]
    race(contenders, 1)
    return table("Five million small linked records", contenders, contenders[0])


def one_parent(_):
    """One round: this suite is about memory."""
    contenders = [
        build(f"`build DUMP`, {form}", WORK, made(name))
        for form, name in (("flat", "children.jsonl"), ("in one parent", "children.parent"))
    ]
    race(contenders, 1)
    return table("A million small linked records", contenders, contenders[0])


def awkward(_):
    """One round each, at one size and at ten times it."""
    rows = []
    for title, name, statuses in [
        ("junk lines", "junk", (2, 2)),
        ("one record of integers", "integers", (0, 1)),
        ("syntax trees", "trees", (0, 0)),
        ("keys of their own", "own-keys", (0, 0)),
    ]:
        pair = [build(size, WORK, made(f"{name}{size}.jsonl")) for size in ("", "10")]
        for contender, status in zip(pair, statuses, strict=True):
            contender.output, contender.status = "", status
        rows.append((f"`build DUMP`, {title}", pair))
    for title, names in [
        ("the catalogue", ("catalogue-tenth", "catalogue")),
        ("5 of 800 keys", ("sparse", "sparse10")),
    ]:
        pair = []
        for name in names:
            graph = WORK / f"graph-{name}.nq"
            subprocess.run(
                [*SQUASHAGE, "build", made(f"{name}.jsonl"), "-q", "-o", graph], check=True
            )
            pair.append(Contender(name, [*SQUASHAGE, "validate", graph], WORK))
        rows.append((f"`validate`, {title}", pair))
    yield from (
        "### Awkward input",
        "",
        "| Process | Small | Ten times it | Ratio |",
        "|---|--:|--:|--:|",
    )
    for title, (small, large) in rows:
        race([small, large], 1)
        cells = [f"{one.seconds:.1f} s, {one.peak_mb:,.0f} MB" for one in (small, large)]
        yield f"| {title} | {' | '.join(cells)} | {large.seconds / small.seconds:.1f} |"
    yield ""


def start_up(rounds):
    contenders = [
        Contender("bare Python", [sys.executable, "-c", "import json"], WORK),
        Contender("`--help`", [*SQUASHAGE, "--help"], WORK),
        build("`build DUMP`, one record", WORK, made("one.json")),
    ]
    race(contenders, 5 * rounds)
    return table("Start-up", contenders, contenders[0])


def two_cores(rounds):
    """What a second core gives to work that shares nothing. Virtual cores may give little."""
    loop = f"{shlex.quote(sys.executable)} -c 'for n in range(30_000_000): n * n'"
    contenders = [
        Contender("two loops at once", ["sh", "-c", f"{loop} & {loop}; wait"], WORK),
        Contender("two loops in turn", ["sh", "-c", f"{loop}; {loop}"], WORK),
    ]
    race(contenders, rounds)
    return table("Two cores", contenders, contenders[0])


def all_classifiers():
    def rules(test):
        return [
            {"className": kind.title(), "priority": 10, "predicate": test(kind), "reasons": [kind]}
            for kind in KINDS
        ]

    names = [kind.title() for kind in KINDS]
    return {
        "source": True,
        "urlPattern": {
            "patterns": [{"className": name, "match": f"/{name}s\\.aspx"} for name in names]
        },
        "structural": rules(lambda kind: {"path": f"/{kind}_rank", "exists": True}),
        "rules": rules(
            lambda kind: {
                "all": [{"path": "/_type", "equals": kind}, {"path": "/level", "range": {"gte": 1}}]
            }
        ),
        "schemas": [
            {"className": name, "priority": 30, "schemaPath": f"schemas/{name}.schema.json"}
            for name in names
        ],
        "shaclShape": {"shapesFrom": "ontology"},
        "propertyFingerprint": {"fingerprintsFrom": "schemas/fingerprints.json"},
        "winknlpEntities": {
            "patterns": [
                {"name": n, "className": n, "patterns": [f"[this|the] [|rare] {n}"]} for n in names
            ]
        },
        "ontologyClassifier": {
            "classes": {name: f"https://vocabulary.example/{name}" for name in names}
        },
        "taxonomicNarrowing": {"tboxFrom": "ontology"},
    }


def classifiers(rounds):
    from squashage.config import jsonc

    folder = initialised("catalogue.jsonl")
    config = jsonc.read(folder / "squashage.config.jsonc")
    config["classification"] |= all_classifiers()
    (folder / "all.json").write_text(json.dumps(config))
    contenders = [
        build("the discriminator alone", folder),
        build("all eleven", folder, "--config", "all.json"),
    ]
    race(contenders, rounds)
    return table("Classifiers", contenders, contenders[0])


SUITES = {
    "catalogue": lambda rounds: against_peers("catalogue", rounds),
    "pokeapi": pokeapi,
    "linked": linked,
    "nearest-peer": nearest_peer,
    "nested": nested,
    "csv": as_csv,
    "giants": giants,
    "many-files": many_files,
    "uncompiled": uncompiled,
    "two-cores": two_cores,
    "classifiers": classifiers,
    "start-up": start_up,
    "growth": growth,
    "awkward": awkward,
    "small-records": small_records,
    "one-parent": one_parent,
    "diff": using_graphs.diff,
    "verify": using_graphs.verify,
    "viewer": using_graphs.viewer,
    "stored-queries": using_graphs.stored_queries,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"Default: {', '.join(SUITES)}")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    # pip compiles what it installs, the peers too, but not a package that is installed in place.
    compileall.compile_dir(HERE.parent / "src", quiet=1)
    for suite in arguments.suites or SUITES:
        print(*SUITES[suite](arguments.rounds), sep="\n", flush=True)
