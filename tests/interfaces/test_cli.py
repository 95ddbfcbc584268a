"""Behaviour that every command shares."""

import os
import sys
from pathlib import Path
from typing import Annotated, Literal
from unittest.mock import Mock

import pytest
import typer
from hypothesis import given
from hypothesis import strategies as st
from typer.core import TyperCommand
from typer.testing import CliRunner

import mvtui
from mvtui.cli import main
from mvtui.cli.typer_compat import StrictCommand
from mvtui.commands import BUILTIN_COMMANDS


def list_single_value_options(name):
    command = typer.main.get_command(main.app).get_command(None, name)
    for subcommand_name, subcommand in getattr(command, "commands", {"": command}).items():
        for parameter in subcommand.params:
            if parameter.param_type_name == "option" and not (parameter.multiple or parameter.is_flag):
                yield [name, *subcommand_name.split()], parameter.opts[0]


@pytest.mark.parametrize("name", BUILTIN_COMMANDS)
def test_repeated_single_value_option_is_error(cli, name):
    options = list(list_single_value_options(name))
    assert options or name in ("catalogs",)
    for command, flag in options:
        result = cli(*command, flag, "1", f"{flag}=2", ok=False)
        assert result.exit_code == 2
        assert f"'{flag}' takes one value, but was given 2 times" in result.stderr


def test_repeated_flag_and_list_option_are_accepted(cli, toy_plugin, reviews_path):
    (run,) = cli("train", "toy", reviews_path, "--set", "steps=1", "--set", "loss=2", "--json", "--json").json
    assert (run["settings"]["steps"], run["settings"]["loss"]) == (1, "2")


def print_arguments(
    words: Annotated[list[str] | None, typer.Argument()] = None,
    count: Annotated[int, typer.Option(min=1)] = 3,
    rate: float = 0.5,
    rows: list[int] | None = None,
    side: Literal["all", "1"] = "all",
    path: Path | None = None,
    limit: Annotated[int, typer.Option(max=5)] = 0,
):
    print(repr((words, count, rate, rows, side, path, limit)))


@given(
    flag=st.sampled_from(["--count", "--rate", "--rows", "--side", "--path", "--limit", "--"]),
    value=st.text("019-+._e /٣", max_size=4) | st.sampled_from(["all", "nan", "inf", "1", "9" * 30]),
)
def test_fast_conversion_matches_typer(flag, value):
    results = []
    for command_class in (TyperCommand, StrictCommand):
        app = typer.Typer(rich_markup_mode=None)
        app.command(cls=command_class)(print_arguments)
        result = CliRunner().invoke(app, [flag, value], catch_exceptions=False)
        results.append((result.exit_code, result.output))
    assert results[0] == results[1]


def test_windows_does_not_expand_wildcards_in_text(monkeypatch, tmp_path, capsys):
    (tmp_path / "file.txt").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["mvtui", "predict", "***", "--json"])
    monkeypatch.setattr(typer.core, "os", type("WindowsOs", (), {"name": "nt", "environ": os.environ}))
    monkeypatch.setattr(main, "gc", Mock())
    monkeypatch.setattr(main, "shutdown", Mock())
    with pytest.raises(SystemExit, match="0"):
        main.main()
    assert '"***"' in capsys.readouterr().out


def test_each_interface_words_hints_in_its_own_terms(cli, reviews_path):
    assert "--holdout 0.9" in cli("train", "majority", reviews_path, "--holdout", 0.9, ok=False).stderr
    assert (
        "--holdout 0.9"
        in cli("train", "majority", reviews_path, "--holdout", 0.9, "--detach", ok=False).stderr
    )
    assert "`mvtui runs list`" in cli("runs", "show", "missing", ok=False).stderr
    with pytest.raises(mvtui.MvtuiError, match=r"^holdout=0\.9"):
        mvtui.train("majority", reviews_path, holdout=0.9)
    with pytest.raises(mvtui.MvtuiError, match=r"`mvtui\.runs\(\)`"):
        mvtui.tags("missing")
