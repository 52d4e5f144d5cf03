"""`make test-lowest` and `make test-beside` run these with the earlier major version of tokenizers."""

import pytest

from upheld.inference.encoding import plain_text_tokenizer
from upheld.inference.tokenizing import Tokenizer

IDS = {
    "Paris": [3045],
    "a [SEP] b": [266, 647, 74606, 592, 2165],
    "It costs  $4.50\na seat.": [325, 1294, 419, 554, 260, 1794, 266, 2328, 260],
    "ﬁancé 中文 😀": [33771, 507, 29575, 42728, 54783],
    "\u200b": [507],
    "half \ud800": [827, 1102],
    "": [],
}


@pytest.fixture(scope="module")
def tokenizer(stock_folder):
    return Tokenizer(plain_text_tokenizer(stock_folder / "tokenizer.json"))


@pytest.mark.parametrize("text", IDS, ids=ascii)
def test_a_text_has_the_ids_that_the_models_were_trained_on(tokenizer, text):
    assert tokenizer.ids(text) == IDS[text]


def test_a_pair_is_framed_and_each_token_is_told_its_side(tokenizer):
    pair = tokenizer.pair("Paris", "a [SEP] b")

    assert pair.ids == [1, *IDS["Paris"], 2, *IDS["a [SEP] b"], 2]
    assert pair.type_ids == [0] * 3 + [1] * (len(IDS["a [SEP] b"]) + 1)
