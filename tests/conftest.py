import importlib
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from mvtui.cli.main import app
from mvtui.example import REVIEWS
from mvtui.plugin import registry
from mvtui.store.database import Store

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@dataclass
class CliResult:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.exit_code == 0, self.stderr
        return [json.loads(line) for line in self.stdout.split("\n") if line]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Give every test an empty store."""
    monkeypatch.setenv("MVTUI_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def store(home):
    store = Store(home)
    yield store
    store.close()


@pytest.fixture
def cli():
    """Run the real CLI in this process. `ok=False` expects a nonzero exit code."""

    def run_cli(*arguments, ok=True, stdin=None):
        result = CliRunner().invoke(
            app,
            [str(argument) for argument in arguments],
            input=stdin,
            catch_exceptions=False,
            env={"COLUMNS": "120"},
        )
        assert (result.exit_code == 0) == ok, result.stdout + result.stderr
        return CliResult(result.exit_code, result.stdout, result.stderr)

    return run_cli


@pytest.fixture
def spawn_cli():
    """Start the CLI in a subprocess, which is killed at the end of the test."""
    processes = []

    def start_process(*arguments, **options):
        command = [sys.executable, "-m", "mvtui", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        processes.append(subprocess.Popen(command, **pipes | options))
        return processes[-1]

    yield start_process
    for process in processes:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def example_path():
    """The bundled example: 300 model-written reviews with stars, dates and branches."""
    return REVIEWS


@pytest.fixture(scope="session")
def data_directory():
    directory = Path(os.environ.get("MVTUI_DATA", ROOT.parent / "shared" / "data"))
    if not directory.is_dir():
        pytest.skip("the public data sets are missing; set MVTUI_DATA to their directory")
    return directory


@pytest.fixture
def install_plugin(tmp_path, monkeypatch):
    """Install a plugin module from source, for this process and its children. Returns its uninstaller."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    modules = []

    def install_source(name, source):
        modules.append(module := f"mvtui_{name}")
        (site / f"{module}.py").write_text(source, encoding="utf-8")
        (metadata := site / f"{module}-1.0.dist-info").mkdir()
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: mvtui-{name}\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(f"[mvtui]\n{name} = {module}\n")
        clear_plugin_cache()
        return lambda: (shutil.rmtree(metadata), clear_plugin_cache())

    def clear_plugin_cache():
        importlib.invalidate_caches()
        registry.load_plugins.cache_clear()

    yield install_source
    for module in modules:
        sys.modules.pop(module, None)
    clear_plugin_cache()


@pytest.fixture
def toy_plugin(install_plugin):
    """The model `toy`, from tests/toy. Call the fixture to uninstall it."""
    return install_plugin("toy", (ROOT / "tests" / "toy" / "mvtui_toy.py").read_text(encoding="utf-8"))


@pytest.fixture
def reviews_path(tmp_path):
    """A clean table of 120 distinct two-class reviews."""
    subjects = ("hrana", "dostava", "usluga", "pizza", "juha", "salata", "cijena", "porcija", "kava", "soba")
    words = {"positive": ("dobra", "odlična", "fina"), "negative": ("loša", "grozna", "hladna")}
    lines = [
        f"{subject} je {adverb}{word},{label}"
        for subject in subjects
        for adverb in ("", "jako ")
        for label, adjectives in words.items()
        for word in adjectives
    ]
    path = tmp_path / "reviews.csv"
    path.write_text("\n".join(["text,label", *lines, ""]), encoding="utf-8")
    return path


def poll_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"the condition was still false after {timeout} s"
        time.sleep(0.02)
    return result


@pytest.fixture
def wait_until():
    """Wait for a condition, and return its value."""
    return poll_until
