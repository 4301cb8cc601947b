import gc
import os
import signal
import sysconfig
import tarfile
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from needs import lacking

pytest.register_assert_rewrite("corrections")
_SEEDED = {"derandomize": True, "deadline": None, "database": None}
settings.register_profile(
    "quick", max_examples=20, suppress_health_check=list(HealthCheck), **_SEEDED
)
settings.register_profile("full", settings.get_profile("quick"), max_examples=80)

ROOT = Path(__file__).parent.parent
ARCHIVES = Path(
    os.environ.get("SQUASHAGE_CORPORA") or ROOT.parent / "shared" / "corpora"
).absolute()


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="Run the full tier too.")


def pytest_configure(config):
    settings.load_profile("full" if config.getoption("full") else "quick")
    # A shell's background job ignores Ctrl-C, and so would each command that a test starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_ignore_collect(collection_path, config):
    """These files import libraries that the quick tier does without."""
    return (collection_path == ROOT / "tests" / "full" and not config.getoption("full")) or None


def pytest_collection_modifyitems(config, items):
    if not config.getoption("full"):
        config.hook.pytest_deselected(
            items=[one for one in items if one.get_closest_marker("full")]
        )
        items[:] = [one for one in items if not one.get_closest_marker("full")]


def pytest_collection_finish():
    """Otherwise each collection of garbage walks through pandas, rdflib and all the tests."""
    gc.freeze()
    gc.set_threshold(100_000)


def pytest_sessionstart():
    """A compiled module hides its source, so the tests would not see an edit to that."""
    ending = sysconfig.get_config_var("EXT_SUFFIX")
    for compiled in (ROOT / "src").rglob(f"*{ending}"):
        source = compiled.with_name(compiled.name.replace(ending, ".py"))
        if source.stat().st_mtime > compiled.stat().st_mtime:
            pytest.exit(f"{source} has changed. Run: python build_hooks/compile_engine.py")


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """`corpus("pokeapi")` is the folder of that real dump, unpacked once for all test processes."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def unpacked(name):
        archive = ARCHIVES / f"{name}.tar.xz"
        if not archive.is_file():
            lacking(
                f"the real dump {archive.name} is not in the folder that SQUASHAGE_CORPORA names"
            )
        with FileLock(shared / f"{name}.lock"):
            if not (shared / "corpora" / name).is_dir():
                with tarfile.open(archive) as tar:
                    tar.extractall(shared / "corpora", filter="data")
        return shared / "corpora" / name

    return unpacked
