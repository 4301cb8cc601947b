"""Next month's build: what shrank, vanished or appeared, and what `--strict` makes of it."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from graphs import COMMAND, files_in, lines, run, write
from pages import BLOCK, text_of
from projects import CUSTOMERS, ORDERS, PRODUCTS, built, dump, started

import squashage

USERS = [{"id": n, "name": f"U{n}", "home": {"town": "Hull"}} for n in range(100)]


def changes():
    found = json.loads(run("build", "--json").stdout).get("changes", [])
    return [tuple(change.values()) for change in found]


@pytest.mark.parametrize(
    ("now", "wanted"),
    [
        (USERS, []),
        (USERS[:90], []),
        (USERS + [user | {"id": user["id"] + 100} for user in USERS], []),
        (USERS[:89], [("class", "User", "shrank", 100, 89)]),
        ([u | {"home": None} for u in USERS], [("field", "User /home", "vanished", 100, 0)]),
        ([USERS[0] | {"age": 3}, *USERS[1:]], [("field", "User /age", "appeared", 0, 1)]),
        (
            [u | {"home": {"town": None}} for u in USERS[:20]] + USERS[20:],
            [("field", "User /home/town", "shrank", 100, 80)],
        ),
    ],
    ids=["same", "a tenth", "grown", "more", "field gone", "new field", "inner field"],
)
def test_what_is_told(now, wanted):
    started(users=USERS)
    assert changes() == []
    dump(users=now)
    assert changes() == wanted
    assert changes() == []


def test_a_class_that_fell_from_100_to_9_is_told_even_when_quiet():
    dump(users=USERS)
    run("build", "in", "-o", "g.nq")
    dump(users=USERS[:9])
    assert "class User shrank from 100 to 9" in run("build", "in", "-o", "g.nq", "-q").stderr
    assert "changes" not in Path("g.report.json").read_text()


def test_links_that_resolve_no_more():
    started()
    built(checked=False)
    dump(orders=[order | {"customer_id": 99} for order in ORDERS[:4]] + ORDERS[4:])
    assert changes() == [("link", "Order /customer_id", "shrank", 8, 4)]


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
@pytest.mark.parametrize(
    ("customers", "said"),
    [
        (lines(CUSTOMERS[:2]), "shrank from 6 to 2"),
        (lines(CUSTOMERS) + "{oops\n", "1 record failed"),
    ],
)
def test_strict_publishes_nothing(customers, said, dry_run):
    started()
    run("build", "--strict")
    before = files_in("out")
    write("in/customers.json", customers)
    failure = run("build", "--strict", *dry_run, status=1).stderr
    assert said in failure
    assert "[STRICT_FAILED]" in failure
    with pytest.raises(squashage.SquashageError, match=said):
        squashage.build(config="squashage.config.jsonc", strict=True)
    assert files_in("out") == before


def test_an_update_is_only_checked():
    started(customers=CUSTOMERS, orders=ORDERS)
    run("init", "--update", "--check")
    dump(products=PRODUCTS)
    before = files_in(".")
    assert "Product (4)" in run("init", "--update", "--check", "-q", status=1).stderr
    assert files_in(".") == before
    run("init", "--update")
    run("init", "--update", "--check")
    assert "[USAGE]" in run("init", "in", "--check", status=2).stderr


def test_a_config_with_no_stored_doubts_gets_them_from_an_update():
    started()
    doubts = squashage.describe()["doubts"]
    Path("schemas/guesses.json").unlink()
    assert squashage.describe()["doubts"] == []
    run("init", "--update", "--check")
    run("init", "--update")
    assert squashage.describe()["doubts"] == doubts != []


def test_diff_as_data():
    started(users=USERS[:5])
    run("build", "-o", "old.nq")
    dump(users=[USERS[0] | {"name": "Ann"}, *USERS[1:3], USERS[7]])
    run("build", "-o", "new.nq")
    found = json.loads(run("diff", "old.nq", "new.nq", "--json", status=1).stdout)
    counts = {"added": 1, "removed": 2, "changed": 1, "unchanged": 2}
    assert found["records"] == counts
    (users,) = found["classes"]
    assert users | counts | {"name": "User"} == users
    assert users["fields"]["/name"] == 1
    old, new = (set(Path(name).read_text().splitlines()) for name in ("old.nq", "new.nq"))
    assert list(found["quads"].values()) == [len(new - old), len(old - new), len(old & new)]
    assert json.loads(run("diff", "old.nq", "old.nq", "--json").stdout)["records"]["unchanged"] == 5


@pytest.mark.skipif(not shutil.which("bash"), reason="the recipe is a shell script")
@pytest.mark.full
def test_the_scheduled_job_of_the_manual():
    (script,) = [body for _, kind, body in BLOCK.findall(text_of("editing.md")) if kind == "bash"]
    script = f'squashage() {{ {shlex.join(COMMAND)} "$@"; }}\n{script}'
    dump(users=USERS)
    run("init", "in", "-o", "out/shop.ttl")
    run("build")
    dump(users=USERS[1:])
    assert subprocess.run(["bash", "-c", script]).returncode == 0
    assert json.loads(Path("changes.json").read_text())["records"]["removed"] == 1
    dump(users=USERS[:9])
    assert subprocess.run(["bash", "-c", script]).returncode == 1
    assert Path("last.ttl").read_bytes() == Path("out/shop.ttl").read_bytes()
