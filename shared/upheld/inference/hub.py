"""Talks to the Hugging Face hub. Its client is slow to import, so that waits until it is needed."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from upheld.inference.failures import as_model_error
from upheld.inference.folder import CONFIG, TOKENIZER, WEIGHTS

_SECONDS_TO_ANSWER = 10


class Pinned(NamedTuple):
    """A public model at the revision that we measured."""

    hub_id: str
    revision: str
    digest: str
    """Of that revision's files, so that a copy of them in a folder is known for the same model."""

    def fetch(self) -> Path:
        """Its folder in the hub's cache. It is downloaded only if it is not there."""
        advice = "Check the network and HF_ENDPOINT, or copy UPHELD_CACHE_DIR from where `upheld models pull` has run."
        return fetch(self.hub_id, self.revision, (CONFIG, TOKENIZER, WEIGHTS), advice)[0].parent


SMALL = Pinned("cross-encoder/nli-deberta-v3-xsmall", "a150876415327c80daeff35ca6f68f5ed8cf5c24", "5e1980891305")
LARGE = Pinned(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "6f5cf0a2b59cabb106aca4c287eed12e357e90eb", "d495cce916a3"
)
"""It has the small one's vocabulary, so one tokenizer serves both."""
MULTILINGUAL = Pinned(
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
    "8fd133a0d132",
)
SEARCH = Pinned(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "6a7b35dcfb88",
)
"""It finds evidence across languages, and is used as it is."""


def fetch(hub_id: str, revision: str, names: Sequence[str], advice: str) -> list[Path]:
    """The paths of a model's files in the hub's cache. With all of them there, the network is not used."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with as_model_error(f"Could not download {hub_id} from the Hugging Face hub", advice):
        if not all(isinstance(try_to_load_from_cache(hub_id, name, revision=revision), str) for name in names):
            reach(hub_id, revision)
        return [Path(hf_hub_download(hub_id, name, revision=revision)) for name in names]


def reach(hub_id: str, revision: str | None = None) -> None:
    """Raise the client's error at once if a model is out of reach. A download would first retry for minutes."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    get_hf_file_metadata(hf_hub_url(hub_id, CONFIG, revision=revision), timeout=_SECONDS_TO_ANSWER)
