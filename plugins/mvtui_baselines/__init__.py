"""Baseline sentiment models, for comparison and as teachers."""

from dataclasses import dataclass

from mvtui.plugin import DEFAULT_ENCODER, ModelSpec, hookimpl, lazy, setting

API_VERSION = 1

_C_HELP = "Inverse regularization strength: larger values fit the training rows more closely"
_BALANCED_HELP = "Give rare classes more weight"


@dataclass(frozen=True)
class TfidfSettings:
    c: float = setting(2.0, _C_HELP, minimum=0.001, maximum=1000)
    balanced: bool = setting(True, _BALANCED_HELP)
    calibrate: bool = setting(
        True, "Calibrate the probabilities by cross-validation; twice the training time"
    )


@dataclass(frozen=True)
class EncoderSettings(TfidfSettings):
    model: str = setting(DEFAULT_ENCODER, "A Hugging Face model id, or a directory")


@dataclass(frozen=True)
class SentilexSettings:
    lexicon: str | None = setting(None, "hr, en, or a table of words and labels; auto picks hr or en")


@dataclass(frozen=True)
class SvmSettings:
    c: float = setting(1.0, _C_HELP, minimum=0.001, maximum=1000)
    balanced: bool = setting(True, _BALANCED_HELP)
    polarities: bool = setting(False, "Learn only negative, neutral and positive, whatever the labels")


@dataclass(frozen=True)
class PretrainedSvmSettings(SvmSettings):
    vectors: str = setting("", "Word vectors: a corpus, a vector file or a run")


@hookimpl
def mvtui_models() -> list[ModelSpec]:
    svm_presets = {"paper": {"polarities": True, "balanced": False}}
    return [
        ModelSpec(
            name="majority",
            kind="sentiment",
            summary="Always predicts the most frequent label",
            train=lazy("mvtui_baselines.majority:train_model"),
            load=lazy("mvtui_baselines.majority:load_model"),
        ),
        ModelSpec(
            name="sentilex",
            kind="sentiment",
            summary="Counts a lexicon's positive and negative words",
            train=lazy("mvtui_baselines.sentilex:train_model"),
            load=lazy("mvtui_baselines.sentilex:load_model"),
            settings=SentilexSettings,
        ),
        ModelSpec(
            name="svm-onehot",
            kind="sentiment",
            summary="A linear SVM on one-hot words",
            train=lazy("mvtui_baselines.svm:train_onehot"),
            load=lazy("mvtui_baselines.svm:load_model"),
            settings=SvmSettings,
            presets=svm_presets,
        ),
        ModelSpec(
            name="svm-pretrained",
            kind="sentiment",
            summary="A linear SVM on word vectors",
            train=lazy("mvtui_baselines.svm:train_pretrained"),
            load=lazy("mvtui_baselines.svm:load_model"),
            settings=PretrainedSvmSettings,
            presets=svm_presets,
            needs="word vectors",
        ),
        ModelSpec(
            name="tfidf",
            kind="sentiment",
            summary="Logistic regression on word and character n-grams; a fast, strong baseline",
            train=lazy("mvtui_baselines.tfidf:train_model"),
            train_with_holdout=lazy("mvtui_baselines.tfidf:train_with_holdout"),
            load=lazy("mvtui_baselines.tfidf:load_model"),
            settings=TfidfSettings,
        ),
        ModelSpec(
            name="encoder",
            kind="sentiment",
            summary="A pretrained multilingual encoder joined with tfidf; slow; in the pretrained extra",
            train=lazy("mvtui_baselines.encoder:train_model"),
            train_with_holdout=lazy("mvtui_baselines.encoder:train_with_holdout"),
            load=lazy("mvtui_baselines.encoder:load_model"),
            settings=EncoderSettings,
            needs="a download",
        ),
    ]
