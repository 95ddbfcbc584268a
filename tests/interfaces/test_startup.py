"""Quick commands stay quick by not importing what they do not need."""

import subprocess
import sys

import pytest

SLOW_IMPORTS = {
    "numba",
    "polars",
    "scipy",
    "sklearn",
    "gensim",
    "pandas",
    "pydantic",
    "sqlite_utils",
    "textual",
    "torch",
}
SCRIPT = """
import sys
from mvtui.cli.main import app
app(sys.argv[1:], standalone_mode=False)
print(*sys.modules)
"""


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "predict dobro",
        "explain dobro",
        "runs list",
        "tags add 1 0 hladno",
        "features list 1 --top 3",
    ],
)
def test_quick_command_imports_no_heavy_library(cli, example_path, command):
    cli("train", "doc2feat", example_path)
    process = subprocess.run([sys.executable, "-c", SCRIPT, *command.split()], capture_output=True, text=True)
    modules = set(process.stdout.splitlines()[-1].split())
    assert "mvtui.cli.main" in modules
    assert "Error" not in process.stderr
    assert sorted(modules & SLOW_IMPORTS) == []
