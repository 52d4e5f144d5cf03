"""Gives the one scorer that a process needs, and prepares its model on first use."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from upheld.errors import ModelError
from upheld.inference import hub
from upheld.inference.batching import BUDGETS
from upheld.inference.cache import CachedScorer
from upheld.inference.encoding import MAX_TOKENS, plain_text_tokenizer
from upheld.inference.failures import as_model_error
from upheld.inference.folder import CONFIG, GRAPH, TOKENIZER, TUNED_LABELS, Config, ModelFolder, digest
from upheld.inference.later import Later
from upheld.inference.meanings import Meanings
from upheld.inference.networks import ExportedNetwork, FusedNetwork, Network, OnDemand, QuantisedNetwork
from upheld.inference.once import make_once
from upheld.inference.pairs import Scorer
from upheld.inference.reader import Reader
from upheld.inference.runtime import Hardware, choose_hardware
from upheld.inference.samples import KNOWN
from upheld.inference.scorer import Model, ModelScorer
from upheld.settings import Settings

GRAPH_VERSION = "2"
"""Raise it with any change to the prepared files or to the scores that come from them."""

_OWN_ADAPTERS = {
    base: Path(__file__).parent / "weights" / f"{name}.safetensors"
    for name, base in (("small", hub.SMALL), ("large", hub.LARGE), ("multilingual", hub.MULTILINGUAL))
}
_loading = threading.Lock()


def load_scorer(settings: Settings) -> Scorer:
    """The model that the settings name, fetched and prepared if need be, with its labels checked.

    Equal settings give the same scorer, and a process holds one copy of each model. A folder or a device that is
    not there is an InputError; any other failure is a ModelError. The multilingual model is fetched at the first
    pair that needs it.
    """
    folder = settings.model and settings.model.expanduser().resolve()
    with _loading:
        return _scorer(folder, choose_hardware(settings.device), _cache_dir(settings), settings.cores, settings.cache)


def prepare_multilingual(settings: Settings) -> None:
    """Fetch and prepare the models for other languages, and check that they work."""
    Meanings(_cache_dir(settings))
    _load_multilingual(choose_hardware(settings.device), _cache_dir(settings))


def _cache_dir(settings: Settings) -> Path:
    return settings.cache_dir.expanduser().resolve()


@cache
def _scorer(folder: Path | None, hardware: Hardware, root: Path, cores: int, cached: bool) -> Scorer:
    threads = 1 if hardware == "cuda" else cores
    scorer = ModelScorer(_model(folder, hardware, root), threads, _multilingual(hardware, root).get)
    return CachedScorer(scorer) if cached else scorer


@cache
def _multilingual(hardware: Hardware, root: Path) -> Later[Model]:
    return Later(lambda: _load_multilingual(hardware, root))


def _load_multilingual(hardware: Hardware, root: Path) -> Model:
    base = hub.MULTILINGUAL
    with as_model_error(f"Could not load the model {base.hub_id}"):
        prepared = _prepare(base.fetch, base.digest, _OWN_ADAPTERS[base], hardware, root)
        weights = digest([base.digest, _OWN_ADAPTERS[base]])
        model = replace(_fused(prepared, hardware, settles_close_calls=False), weights=weights)
    _check_labels(model, base.hub_id)
    return model


@cache
def _model(folder: Path | None, hardware: Hardware, cache_dir: Path) -> Model:
    with as_model_error(f"Could not load the model {folder or hub.SMALL.hub_id}"):
        if folder is None:
            model = _own(hardware, cache_dir)
        elif (source := ModelFolder.open(folder)).fused:
            prepared = _prepare(lambda: folder, digest(source.files), source.adapter, hardware, cache_dir)
            model = _fused(prepared, hardware)
        else:
            model = _exported(source, hardware)
    _check_labels(model, folder or hub.SMALL.hub_id)
    return model


class _Prepared(NamedTuple):
    """A folder under the cache's `models`, whose name is a fingerprint."""

    path: Path
    precision: str
    tuned: bool

    def opening(self) -> AbstractContextManager[None]:
        advice = "If that folder is damaged, delete it to have it made again."
        return as_model_error(f"Could not load {self.path}", advice)


def _own(hardware: Hardware, root: Path) -> Model:
    adapters = {base: _OWN_ADAPTERS[base] for base in (hub.SMALL, hub.LARGE)}
    small, large = (_prepare(base.fetch, base.digest, adapter, hardware, root) for base, adapter in adapters.items())

    def open_large() -> Network:
        # Its scores go to the calibration, where a close call between two labels decides nothing.
        with large.opening():
            return FusedNetwork(large.path, large.precision, hardware)

    multilingual = hub.MULTILINGUAL.digest, _OWN_ADAPTERS[hub.MULTILINGUAL]
    fingerprint = f"tiered-{small.precision}-{digest([small.path.name, large.path.name, *multilingual])}"
    weights = digest([hub.SMALL.digest, hub.LARGE.digest, *adapters.values()])
    return replace(_fused(small, hardware), fingerprint=fingerprint, weights=weights, large=OnDemand(open_large))


def _prepare(
    fetch: Callable[[], Path], identity: str, adapter: Path | None, hardware: Hardware, root: Path
) -> _Prepared:
    # 8 bits have been measured on the pinned weights only.
    is_pinned = any(identity == base.digest for base in _OWN_ADAPTERS)
    precision = "fp16" if hardware == "cuda" else "int8" if is_pinned else "fp32"
    tuned = adapter is not None
    path = root / "models" / f"{'tuned' if tuned else 'nli'}-{precision}-{digest([GRAPH_VERSION, identity, adapter])}"

    def fill(target: Path) -> None:
        # Importing onnx takes longer than loading a prepared model.
        from upheld.inference.building import build

        build(replace(ModelFolder.open(fetch()), adapter=adapter), precision, target)

    make_once(path, fill)
    return _Prepared(path, precision, tuned)


def _fused(prepared: _Prepared, hardware: Hardware, *, settles_close_calls: bool = True) -> Model:
    """Running a close call again in fp32 costs a model of the large one's size more than it gains."""
    path, precision, tuned = prepared
    with prepared.opening():
        config = Config.model_validate_json((path / CONFIG).read_bytes())
        reader = _reader((path / TOKENIZER).read_text(), config, tuned=tuned)
        runs_twice = precision == "int8" and settles_close_calls
        network = QuantisedNetwork(path) if runs_twice else FusedNetwork(path, precision, hardware)
    labels = TUNED_LABELS if tuned else config.labels
    return Model(fingerprint=path.name, reader=reader, network=network, labels=labels, budget=BUDGETS[hardware])


def _exported(source: ModelFolder, hardware: Hardware) -> Model:
    return Model(
        fingerprint=f"exported-{hardware}-{digest([GRAPH_VERSION, *source.files])}",
        reader=_reader(plain_text_tokenizer(source.path / TOKENIZER), source.config, tuned=False),
        network=ExportedNetwork(source.path / GRAPH, hardware),
        labels=source.config.labels,
        budget=BUDGETS[hardware],
    )


def _reader(tokenizer_json: str, config: Config, *, tuned: bool) -> Reader:
    return Reader(tokenizer_json, tuned=tuned, max_tokens=min(MAX_TOKENS, config.max_position_embeddings))


def _check_labels(model: Model, name: Path | str) -> None:
    """A configuration that names its labels in the wrong order would pass every false answer."""
    for (label, pair), score in zip(KNOWN.items(), ModelScorer(model, 1).score(list(KNOWN.values())), strict=True):
        expected = label if label in model.labels else "neutral"
        if getattr(score, expected, 0) <= 0.5:
            raise ModelError(
                f"The model {name} does not find {expected} between {pair.premise!r} and {pair.hypothesis!r}. "
                "Check that it is an NLI model and that id2label in its config.json is in the right order."
            )
