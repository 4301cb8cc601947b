import os
import sysconfig
import tarfile
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from needs import lacking

pytest.register_assert_rewrite("corrections")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
ARCHIVES = Path(
    os.environ.get("SQUASHAGE_CORPORA") or ROOT.parent / "shared" / "corpora"
).absolute()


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
