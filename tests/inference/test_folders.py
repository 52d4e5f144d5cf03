import json
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from upheld.errors import InputError, ModelError
from upheld.inference.checkpoint import Checkpoint
from upheld.inference.deberta import Deberta
from upheld.inference.folder import Config
from upheld.inference.graph import Graph
from upheld.inference.loading import load_scorer
from upheld.inference.products import FloatProducts
from upheld.inference.samples import KNOWN
from upheld.settings import Settings

PAIRS = list(KNOWN.values())


@pytest.fixture(scope="module")
def exported(stock_folder, tmp_path_factory):
    """The stock model behind the inputs and the output that optimum gives a graph, without installing optimum."""
    folder, weights = tmp_path_factory.mktemp("exported"), Checkpoint(stock_folder / "model.safetensors", None)
    graph = Graph(folder / "model.onnx_data")
    ids, mask = (graph.input(name, np.int64, "pairs", "tokens") for name in ("input_ids", "attention_mask"))
    table = weights.embeddings("deberta.embeddings.word_embeddings.weight")
    embedded = graph.op("Gather", graph.weight(table, np.float16), ids)
    graph.input = lambda name, *_: {"embedded": embedded, "mask": mask, "picks": graph.constant([[0]])}[name]
    model = Deberta(Config.read(stock_folder), weights, FloatProducts(graph, np.float32), padded=True)
    graph.save(folder / "model.onnx", model.outputs(tuned=False, advance=lambda: None))
    shutil.copy(stock_folder / "tokenizer.json", folder)
    return folder


@pytest.fixture
def labelled(exported, tmp_path):
    def load(*labels):
        for file in exported.iterdir():
            (tmp_path / file.name).hardlink_to(file)
        (tmp_path / "config.json").write_text(json.dumps({"id2label": dict(reversed(list(enumerate(labels))))}))
        return load_scorer(Settings(model=tmp_path, device="cpu"))

    return load


def test_an_exported_folder_scores_with_the_labels_of_its_configuration(labelled, stock):
    scorer = labelled("CONTRADICTION", "ENTAILMENT", "NEUTRAL")

    for ours, theirs in zip(stock.score(PAIRS), scorer.score(PAIRS), strict=True):
        assert (theirs.entailment, theirs.contradiction) == pytest.approx(
            (ours.entailment, ours.contradiction), abs=0.02
        )
    assert not scorer.score(PAIRS)[0].word_faults
    assert scorer.fingerprint != stock.fingerprint


@pytest.mark.parametrize("labels", ["entailment contradiction neutral", "neutral entailment contradiction"])
def test_labels_in_the_wrong_order_are_caught_at_load(labelled, labels):
    with pytest.raises(ModelError, match="id2label"):
        labelled(*labels.split())


def test_not_entailment_is_neutral():
    assert Config(id2label={0: "entailment", 1: "not_entailment"}).labels == ("entailment", "neutral")


NLI = json.dumps({"id2label": {0: "contradiction", 1: "entailment", 2: "neutral"}})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (None, "does not exist"),
        ({}, "no config.json"),
        ({"config.json": NLI}, "no tokenizer.json"),
        ({"config.json": "{", "tokenizer.json": ""}, "not JSON"),
        ({"config.json": "{}", "tokenizer.json": ""}, "id2label: Field required"),
        ({"config.json": '{"id2label": {"0": "LABEL_0"}}', "tokenizer.json": ""}, "LABEL_0"),
        ({"config.json": NLI, "tokenizer.json": "", "model.safetensors": ""}, "upheld models export"),
        ({"config.json": NLI, "tokenizer.json": "", "model.onnx": "", "adapter.safetensors": ""}, "adapter"),
    ],
)
def test_a_folder_that_is_not_a_model_says_what_it_lacks(tmp_path, files, message):
    for name, text in (files or {}).items():
        (tmp_path / name).write_text(text)

    with pytest.raises(InputError, match=message):
        load_scorer(Settings(model=tmp_path / "nowhere" if files is None else tmp_path))


@pytest.mark.parametrize("weights", ["model.safetensors", "model.onnx"])
def test_damaged_weights_are_one_error_and_leave_nothing_prepared(stock_folder, tmp_path, weights):
    for name in ("config.json", "tokenizer.json"):
        (tmp_path / name).symlink_to(stock_folder / name)
    (tmp_path / weights).write_text("version https://git-lfs.github.com/spec/v1")

    with pytest.raises(ModelError, match=f"^Could not load the model {tmp_path}: [^\n]+$"):
        load_scorer(Settings(model=tmp_path, cache_dir=tmp_path / "cache"))
    assert not list(tmp_path.glob("cache/models/*/"))


def test_the_pinned_model_in_a_folder_is_quantised_and_any_other_is_not(stock, stock_folder, tmp_path):
    for name in ("tokenizer.json", "model.safetensors"):
        (tmp_path / name).symlink_to(stock_folder / name)
    config = json.loads((stock_folder / "config.json").read_bytes())
    (tmp_path / "config.json").write_text(json.dumps(config | {"_name_or_path": "other"}))

    other = load_scorer(Settings(model=tmp_path, cache_dir=tmp_path, device="cpu"))

    assert stock.fingerprint.startswith("nli-int8-")
    assert other.fingerprint.startswith("nli-fp32-")
    assert other.score(PAIRS)[0].entailment == pytest.approx(stock.score(PAIRS)[0].entailment, abs=0.02)


def test_a_misnamed_tensor_in_an_adapter_is_not_ignored(tuned_settings, tmp_path):
    folder = shutil.copytree(tuned_settings.model, tmp_path / "model", symlinks=True)
    adapter = folder / "adapter.safetensors"
    save_file(load_file(adapter) | {"pooler.dense.lora_A": np.ones((4, 384), np.float16)}, adapter)

    with pytest.raises(ModelError, match="lora_A"):
        load_scorer(Settings(model=folder, cache_dir=tmp_path))


def test_an_adapter_changes_the_fingerprint(stock, tuned):
    assert stock.fingerprint.split("-")[-1] != tuned.fingerprint.split("-")[-1]
