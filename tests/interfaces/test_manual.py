"""The manual's examples run, and its links resolve."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent


def find_code_blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def test_walkthrough_commands_run(cli, example_path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(example_path, "reviews.csv")
    lines = example_path.read_text(encoding="utf-8").splitlines(keepends=True)
    next_year_lines = (
        re.sub(r"\b20\d\d\b", lambda year: str(int(year[0]) + 1), line) for line in lines[:100]
    )
    Path("new.csv").write_text("".join(next_year_lines), encoding="utf-8")
    for command in "".join(find_code_blocks("walk.md", "sh")).splitlines():
        cli(*shlex.split(command)[1:])
    assert "Cijena" in Path("report.html").read_text(encoding="utf-8")
    assert "cold food" in Path("winter.html").read_text(encoding="utf-8")


def test_python_examples_run(tmp_path):
    examples = find_code_blocks("python.md", "python")
    assert len(examples) >= 3
    process = subprocess.run(
        [sys.executable, "-c", "\n".join(examples)], cwd=tmp_path, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stderr


def test_relative_links_resolve():
    links = [
        page.parent / target
        for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md"))
        for target in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []
