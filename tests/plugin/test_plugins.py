from pathlib import Path

import pytest

TOY_SOURCE = (Path(__file__).parent.parent / "toy" / "mvtui_toy.py").read_text(encoding="utf-8")
EXPORTER_SOURCE = """
from mvtui.plugin import ExporterSpec, hookimpl
API_VERSION = 2
@hookimpl
def mvtui_exporters():
    return [ExporterSpec(name="mine", summary="", suffixes={}, write=print)]
"""


@pytest.mark.parametrize(
    ("source", "expected_message"),
    [
        ("import a_missing_library", "a_missing_library"),
        ("raise SystemExit('gone')", "gone"),
        ("def broken(:", "SyntaxError"),
        (TOY_SOURCE.replace("API_VERSION = 1", "API_VERSION = 99"), "version 99"),
        (TOY_SOURCE.replace("API_VERSION = 1", ""), "no API_VERSION"),
        (TOY_SOURCE.replace('name="toy"', 'name="mvrnn"'), "'mvrnn' is already used"),
        (TOY_SOURCE.replace("def mvtui_models", "def mvtui_modles"), "mvtui_modles"),
        (TOY_SOURCE + "\n@hookimpl\ndef mvtui_commands():\n    return ['x']", "CommandSpec"),
        (EXPORTER_SOURCE.format('(".html",)'), "'.html' is already used"),
        (EXPORTER_SOURCE.format('".md"'), "lower-case tuple"),
    ],
    ids=range(10),
)
def test_broken_plugin_is_reported_and_isolated(cli, install_plugin, source, expected_message):
    install_plugin("aaa", source)
    plugins = {plugin["name"]: plugin for plugin in cli("plugins", "list", "--json").json}
    assert expected_message in plugins["aaa"]["error"]
    assert plugins["aaa"]["models"] == []
    assert (plugins["mvrnn"]["error"], plugins["mvrnn"]["models"]) == (None, ["mvrnn"])
    assert "failed to load" in cli("plugins", "list").stdout
    assert expected_message in cli("plugins", "check", "aaa", ok=False).stderr
    assert cli("predict", "vrlo dobro", "--json").json[0]["polarity"] == "positive"


@pytest.mark.parametrize("name", ["mvrnn", "doc2feat", "baselines", "svm-pretrained"])
def test_builtin_models_conform(cli, name):
    results = cli("plugins", "check", name, "--json").json
    assert len(results) >= 6
    assert not any(result["problem"] for result in results)


@pytest.mark.parametrize(
    ("original", "replacement", "advice"),
    [
        ("sums / sums.sum(axis=1, keepdims=True)", "sums", "sum to 1"),
        ("tokens.coverage(rows >= 0)", "np.ones(len(batch))", "never abstain"),
        ("counts=self.counts", "counts=self.counts * 0", "Save all of its state"),
        ("np.zeros((len", "np.random.random((len", "context.seed"),
        ("+ 0.01", "+ len(batch)", "other texts in its batch"),
        ("range(settings.steps)", "range(0)", "never calls context.progress"),
        ("    return Toy(tokens", "    Toy(tokens", "predict and save"),
        (
            "save_state(directory",
            "(directory / 'x').write_bytes(b'\\x80\\x04N.'); save_state(directory",
            "pickle",
        ),
    ],
)
def test_faulty_model_fails_check_with_advice(cli, install_plugin, original, replacement, advice):
    assert original in TOY_SOURCE
    install_plugin("toy", TOY_SOURCE.replace(original, replacement))
    result = cli("plugins", "check", "toy", ok=False)
    assert advice in result.stdout + result.stderr


@pytest.mark.parametrize("name", ["../up", "two words", "mvrnn", "report", ""])
def test_new_plugin_rejects_invalid_or_used_name(cli, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    cli("plugins", "new", name, ok=False)
    assert not list(tmp_path.iterdir())
