import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from upheld.errors import InputError, ModelError
from upheld.inference import hub, networks, runtime
from upheld.inference.loading import load_scorer
from upheld.inference.samples import KNOWN
from upheld.settings import Settings

ANSWERS = ("The shop is closed on Sundays.", "Der Laden ist sonntags geschlossen.", "La tienda cierra los domingos.")


@pytest.fixture
def no_hub(tmp_path):
    """Variables for a machine that has never downloaded a model, and whose hub refuses connections."""
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{unheard.getsockname()[1]}", "HF_HUB_CACHE": tmp_path / "hub"}


def test_threads_that_load_at_once_share_one_scorer():
    with ThreadPoolExecutor(4) as pool:
        scorers = list(pool.map(lambda _: load_scorer(Settings(threads=3)), range(4)))

    assert len(set(map(id, scorers))) == 1


def test_a_killed_pull_is_finished_by_one_of_two_more_and_then_no_hub_is_needed(upheld, stock_folder, tmp_path, no_hub):
    cache = tmp_path / "cache"
    killed = upheld("models", "pull", "--english-only", UPHELD_CACHE_DIR=cache)
    while killed.poll() is None and not list(cache.glob("models/*/config.json")):
        time.sleep(0.02)
    killed.kill()
    killed.wait()
    assert [path.suffix for path in cache.glob("models/*/")] == [".partial"]

    twins = [upheld("models", "pull", "--english-only", UPHELD_CACHE_DIR=cache) for _ in range(2)]
    outputs = [twin.communicate() for twin in twins]
    offline = upheld("models", "pull", "--english-only", UPHELD_CACHE_DIR=cache, **no_hub)

    small, large = sorted(cache.glob("models/*/"), key=lambda folder: (folder / "int8.data").stat().st_size)
    assert {out.strip() for out, _ in [*outputs, offline.communicate()]} == {load_scorer(Settings()).fingerprint}
    assert sum(errors.count("Preparing") for _, errors in outputs) == 2

    (large / "int8.data").write_bytes(b"")
    scorer, pair = load_scorer(Settings(cache_dir=cache)), KNOWN["entailment"]
    assert scorer.score([pair])[0].entailment > 0.5
    with pytest.raises(ModelError, match=f"{large}.*delete it"):
        scorer.score([pair._replace(hard=True)])

    (small / "config.json").write_bytes(b"")
    assert f"{small}" in upheld("models", "pull", "--english-only", UPHELD_CACHE_DIR=cache).communicate()[1]


def test_the_large_model_given_as_a_folder_can_settle_a_close_call(tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "CLOSE_CALL", float("inf"))

    scorer = load_scorer(Settings(model=hub.LARGE.fetch(), cache_dir=tmp_path))

    assert scorer.score([KNOWN["entailment"]])[0].entailment > 0.5


def test_a_prepared_model_loads_without_the_slow_imports():
    load_scorer(Settings())
    code = "import sys, upheld; upheld.Verifier(); print({'onnx', 'huggingface_hub', 'torch'} & sys.modules.keys())"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("command", ["pull", "export some/model"])
def test_an_unreachable_hub_is_one_line_and_exit_3(upheld, tmp_path, no_hub, command):
    process = upheld("models", *command.split(), UPHELD_CACHE_DIR=tmp_path / "cache", **no_hub)

    out, errors = process.communicate()

    assert (process.returncode, out) == (3, "")
    assert errors.count("\n") == 1
    assert "Hugging Face hub" in errors


def test_export_never_overwrites_a_folder(upheld, tmp_path):
    (tmp_path / "notes.txt").write_text("Mine.")

    process = upheld("models", "export", "some/model", "--output", tmp_path)

    assert "already exists" in process.communicate()[1]
    assert process.returncode == 2


def test_a_cache_that_cannot_be_written_is_one_error(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(ModelError, match=str(tmp_path)):
        load_scorer(Settings(cache_dir=tmp_path / "file"))


@pytest.mark.skipif(runtime.choose_hardware("auto") == "cuda", reason="this machine has a GPU")
@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.parametrize("gpu_build", [False, True])
def test_cuda_without_a_gpu_is_an_error_and_auto_is_the_cpu(monkeypatch, request, gpu_build):
    providers = ["CUDAExecutionProvider"] * gpu_build + ["CPUExecutionProvider"]
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: providers)
    runtime._cuda_problem.cache_clear()
    request.addfinalizer(runtime._cuda_problem.cache_clear)

    with pytest.raises(InputError, match="no GPU can be used" if gpu_build else "onnxruntime-gpu"):
        load_scorer(Settings(device="cuda"))
    assert "int8" in load_scorer(Settings(device="auto")).fingerprint


def test_a_gpu_build_that_the_cpu_build_overwrote_is_reported_once(monkeypatch, request, tmp_path, caplog):
    (tmp_path / "onnxruntime_gpu-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: ["CPUExecutionProvider"])
    runtime._cuda_problem.cache_clear()
    request.addfinalizer(runtime._cuda_problem.cache_clear)

    assert [runtime.choose_hardware("auto") for _ in range(2)] == ["cpu", "cpu"]

    [warning] = caplog.messages
    assert "pip uninstall onnxruntime" in warning


def verify_in_two_languages(upheld, tmp_path, **variables):
    rows = [{"answer": answer, "sources": ["The shop is closed on Sundays."]} for answer in ANSWERS]
    (tmp_path / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    out, errors = upheld("verify", "cases.jsonl", "--json", **variables).communicate()
    return [
        (claim["label"], claim["reason"]) for line in out.splitlines() for claim in json.loads(line)["claims"]
    ], errors


def test_after_a_pull_other_languages_need_no_hub(upheld, tmp_path, no_hub):
    assert upheld("models", "pull").wait() == 0

    assert verify_in_two_languages(upheld, tmp_path, **no_hub)[0] == [("supported", None)] * 3


@pytest.mark.parametrize("has_the_search_model", [False, True])
def test_with_no_hub_only_other_languages_go_unchecked(upheld, verifier, tmp_path, no_hub, has_the_search_model):
    verifier.verify(ANSWERS[1], [ANSWERS[0]])
    cache = tmp_path / "cache"
    (cache / "models").mkdir(parents=True)
    for folder in Settings.load().cache_dir.expanduser().glob("models/*/"):
        is_english = (folder / "config.json").exists() and "multilingual" not in (folder / "config.json").read_text()
        if is_english or (has_the_search_model and folder.name.startswith("search")):
            (cache / "models" / folder.name).symlink_to(folder)

    verdicts, errors = verify_in_two_languages(upheld, tmp_path, UPHELD_CACHE_DIR=cache, **no_hub)

    assert verdicts == [("supported", None), *[("unchecked", "model_unavailable")] * 2]
    assert errors.count("Could not download") == 1
