"""Bring a model in an older format up to date. Each format adds one entry to ``_UPGRADES``."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from inspect import signature
from itertools import pairwise
from typing import IO, Any, NamedTuple
from zipfile import ZipFile

import numpy as np

from skground.persistence._archive import Archive, copy_members
lazy from skground.scaling import ViewScaler
lazy from skground.views import as_view

State = dict[str, Any]


class _Upgrade(NamedTuple):
    """What changed after one format.

    ``modules`` maps a module to its new name. ``states`` maps a class, by its present name, to a
    function that rewrites the attributes of its instances in place. They work on plain data, so
    the estimators need to know only their present state. A new parameter needs no function if its
    default keeps the old output.
    """

    modules: dict[str, str]
    states: dict[str, Callable[[State], None]]


def _repack_words(state: State) -> None:
    """The vocabulary was the words' offsets and their UTF-8 bytes."""
    if "packed_words_" in state:
        offsets, text = state["packed_words_"][0].tolist(), state["packed_words_"][1].tobytes()
        state["packed_words_"] = json.dumps([text[a:b].decode() for a, b in pairwise(offsets)])


def _restate_view_scaler(state: State) -> None:
    """A scaler either standardised columns, or scaled rows to unit length."""
    if "mean_" not in state:
        return
    state.update(factor_=1.0, centred_length_=1.0)
    if state["column_scale_"] is not None:
        mean = state["mean_"] / state["column_scale_"]
        state.update(mean_=mean, length_power_=0.0, length_=1.0, damped_=False)
    else:
        state["length_power_"] = 1.0
        if (mean := state["mean_"]) is not None:
            state["centred_length_"] = float(np.sqrt(1 - mean @ mean))


def _restate_input_scaler(state: State) -> None:
    """A view that was not scaled had no scaler."""
    del state["scale"], state["fill"]
    if state["scaler_"] is None:
        state["scaler_"] = ViewScaler(method="none").fit(as_view("any", [[0]]))


def _add_no_factors(state: State) -> None:
    """The embedding was the plain code, and all views counted alike."""
    if "network_" in state:
        state["mixer_"] = None
        for view in state["network_"].values():
            view["factor"] = 1.0


def _add_no_doubt(state: State) -> None:
    """Probabilities were a plain softmax, on the code, and the classes' shares were not kept."""
    if "softmax_" in state:
        state["class_prior_"] = np.ones(count := len(state["classes_"])) / max(1, count)
        state["labels_are_words_"] = False
        for layer in state["softmax_"]:
            layer.update(doubt=0.0, landmarks=None)


def _add_no_input_share(state: State) -> None:
    """No input was mixed into the embedding."""
    state["input_share"] = 0.0
    if "network_" in state:
        state.update(input_share_=0.0, shared_space_=None)


def _name_the_source(state: State) -> None:
    """The first view predicted the others."""
    if "view_widths_" in state:
        state["source"] = state["source_"] = next(iter(state["view_widths_"]))


def _split_no_compounds(state: State) -> None:
    """A compound had no vector, and rare words always moved."""
    state["max_parts"] = 1
    if "vectors_" in state:
        state.update(rare_are_noisy_=True, has_compounds_=False)


def _unpin_image_model(state: State) -> None:
    """The commit was not recorded."""
    if "fingerprint_" in state:
        state["revision_"] = None


def _unpin_text_model(state: State) -> None:
    """The model was not recorded, and its sentence-transformers modules did not run."""
    state["precision"] = "float32"
    if "feature_names_" in state:
        state.update(revision_=None, fingerprint_=None, runs_modules_=False)


_UPGRADES = {
    1: _Upgrade(
        modules={
            "skground.autoencoders.bimodal": "skground.autoencoders._bimodal",
            "skground.autoencoders.inputs": "skground.autoencoders._scaling",
            "skground.autoencoders.unimodal": "skground.autoencoders._unimodal",
            "skground.composition.per_view": "skground.composition._per_view",
            "skground.composition.pipeline": "skground.composition._pipeline",
            "skground.composition.search": "skground.composition._search",
            "skground.evaluation.scorers": "skground.evaluation._scorers",
            "skground.evaluation.whispers": "skground.evaluation._whispers",
        },
        states={
            "skground.autoencoders._bimodal.BimodalSAE": _add_no_input_share,
            "skground.autoencoders._encoding.FittedAutoencoder": _add_no_factors,
            "skground.autoencoders._heads.LabelledAutoencoder": _add_no_doubt,
            "skground.autoencoders._scaling.InputScaler": _restate_input_scaler,
            "skground.scaling.ViewScaler": _restate_view_scaler,
            "skground_baselines.imagined.Imagined": _name_the_source,
            "skground_lexicon._vocabulary.HasVocabulary": _repack_words,
            "skground_lexicon.morphology.Morphology": _split_no_compounds,
            "skground_text.encoder.TextEncoder": _unpin_text_model,
            "skground_vision.image.ImageEncoder": _unpin_image_model,
        },
    ),
}
FORMAT_VERSION = max(_UPGRADES) + 1


def with_present_names(file: IO[bytes], version: int) -> IO[bytes]:
    """The file of that format or, if modules have moved since, a copy that says where to."""
    if version == FORMAT_VERSION:
        return file

    def rename(node: State) -> State:
        for upgrade in _since(version) if type(node.get("__module__")) is str else ():
            node["__module__"] = upgrade.modules.get(node["__module__"], node["__module__"])
        return node

    copy = io.BytesIO()
    with Archive(file) as old, ZipFile(copy, "w") as new:
        schema = json.loads(old.read("schema.json"), object_hook=rename)
        new.writestr("schema.json", json.dumps(schema))
        copy_members(old, new, skip="schema.json")
    return copy


def upgrade_states(model: Any, version: int) -> None:
    """Rewrite the attributes of every part of a model that was loaded from that format."""
    parts = list(_parts(model, set()))
    for upgrade in _since(version):
        for part in parts:
            for kind in type(part).__mro__:
                if rewrite := upgrade.states.get(f"{kind.__module__}.{kind.__qualname__}"):
                    rewrite(vars(part))
    for part in filter(lambda part: hasattr(part, "get_params"), parts):
        # Any library's estimator may have gained a parameter since the model was saved.
        for name, parameter in signature(type(part)).parameters.items():
            if parameter.default is not parameter.empty and not hasattr(part, name):
                setattr(part, name, parameter.default)


def _since(version: int) -> list[_Upgrade]:
    return [_UPGRADES[older] for older in range(version, FORMAT_VERSION)]


def _parts(value: Any, seen: set[int]) -> Iterator[Any]:
    """Every object with attributes in ``value``, once each, and after the objects that it holds."""
    if id(value) in seen or isinstance(value, type):
        return
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        items: Iterable[Any] = value.flat if value.dtype == object else ()
    elif isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
    else:
        items = getattr(value, "__dict__", {}).values()
    for item in items:
        yield from _parts(item, seen)
    if hasattr(value, "__dict__"):
        yield value
