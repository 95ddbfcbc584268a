"""Selection of a sentiment model, and the form that applies one to files."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rich.text import Text

from mvtui.formatting import format_count
from mvtui.store import runs
from mvtui.store.database import Store
from mvtui.store.runs import Run
from mvtui.tui.base import BaseScreen
from mvtui.views.sentiment import format_polarity_counts
from mvtui.views.text import POLARITY_STYLES, POLARITY_SYMBOLS
from mvtui.workflows.model_loading import get_bundled_directories
from mvtui.workflows.sentiment.prediction import Predictor, load_predictor, predict_to_file


@dataclass(frozen=True)
class ModelChoice:
    """The default is the bundled model for each text's own language."""

    name: str = "bundled, by language"
    run_id: int | None = None
    language: str | None = None
    pretrained: bool = False

    @classmethod
    def from_run(cls, run: Run) -> Self:
        return cls(run.name, run.id)

    def load_predictor(self, store: Store) -> Predictor:
        return load_predictor(store, self.run_id, self.language, pretrained=self.pretrained)


def list_finished_runs(store: Store, kind: str) -> list[Run]:
    return [run for run in runs.list_runs(store) if run.kind == kind and run.status == "done"]


def choose_model(screen: BaseScreen, title: str, on_choice: Callable[[ModelChoice], object]) -> None:
    from mvtui.tui.dialogs.choose import Choice, ChoiceDialog
    from mvtui.views.runs import format_primary_metric

    def list_choices() -> list[Choice]:
        descriptions = {ModelChoice(): "the model for each text's language"}
        for language in get_bundled_directories():
            descriptions[ModelChoice(f"bundled {language}", language=language)] = "for every text"
        descriptions[ModelChoice("bundled + pretrained", pretrained=True)] = (
            "slower; downloads an encoder once"
        )
        for run in list_finished_runs(screen.store, "sentiment"):
            descriptions[ModelChoice.from_run(run)] = f"{run.model}, {format_primary_metric(run)}, {run.data}"
        return [Choice(model.name, description, model) for model, description in descriptions.items()]

    def open_dialog(choices: list[Choice]) -> None:
        screen.open_screen(ChoiceDialog(title, choices, on_choice))

    screen.run_job("choices", list_choices, open_dialog, blocks_input=True)


def format_scores(predictor: Predictor, texts: Sequence[str]) -> list[Text]:
    scored = predictor.score_texts(texts)
    return [
        Text(f"{POLARITY_SYMBOLS[polarity]} {score:+.2f}", POLARITY_STYLES[polarity])
        if polarity >= 0
        else Text("?      ", "dim")
        for polarity, score in zip(scored.polarities, scored.scores, strict=True)
    ]


def open_score_file_form(screen: BaseScreen, model: ModelChoice) -> None:
    from mvtui.tui.dialogs.form import FormDialog
    from mvtui.tui.dialogs.save import offer_to_open
    from mvtui.tui.widgets import fields

    def score_files(values: fields.FormValues) -> tuple[Path, str]:
        counts = predict_to_file(
            model.load_predictor(screen.store),
            fields.parse_sources(values),
            output_path := Path(values["out"]),
            fields.parse_read_options(values),
            overwrite=values["replace"] == "yes",
        )
        row_count = format_count(sum(counts.values()), "row")
        return output_path, f"Wrote {row_count} to {output_path}: {format_polarity_counts(counts)}."

    form_fields = [
        fields.create_sources_field("A table, or one text a line."),
        fields.FileField(
            "out", "Write to", "scored.csv", help_text="As .csv, .tsv, .xlsx, .jsonl or .parquet."
        ),
        fields.create_overwrite_field(),
        *fields.create_read_option_fields(labelled=False),
    ]
    title = f"Score a file: {model.name}"
    screen.open_screen(
        FormDialog(title, "Score", form_fields, score_files, lambda result: offer_to_open(screen, *result))
    )
