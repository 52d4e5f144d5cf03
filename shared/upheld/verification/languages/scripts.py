"""What holds for a writing system, whichever language it writes."""

import re

import regex

HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
HIRAGANA = "\u3041-\u3096"
KATAKANA = "\u30a1-\u30fa\u30fc\uff66-\uff9f"
UNSPACED = HAN + HIRAGANA + KATAKANA
"""The characters of Chinese and Japanese, as ranges for a pattern."""

QUESTION_MARKS = ("?", "？", "؟")
STOPS = (".", "!", "。", "！", "．", "।", "۔")
PAUSES = (",", ";", "，", "、", "；", "،", "؛")

HAS_UNSPACED = re.compile(f"[{UNSPACED}]")
_NEVER_IN_CODE = re.compile(f"[{UNSPACED}\u3000-\u303f\uff01-\uff65«»„“،؛؟।]+")
# `\w` in the standard library leaves out combining marks, and so cuts a Devanagari word at each vowel.
_WORD = regex.compile(rf"[{HAN}]+|[{HIRAGANA}]+|[{KATAKANA}]+|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.V1)


def runs(text: str) -> list[str]:
    """The words of a text. Where it has no spaces, they are its runs of one script."""
    return _WORD.findall(text)


def pairs(run: str) -> list[str]:
    """Each two characters in a row, which stand in for words where there are no spaces."""
    return [run[start : start + 2] for start in range(max(1, len(run) - 1))]


def tokens(text: str) -> list[str]:
    """The words of a text in lower case, or its pairs of characters where it has no spaces."""
    return [token for run in runs(text.casefold()) for token in (pairs(run) if HAS_UNSPACED.match(run) else [run])]


def ends_in_a_word(text: str) -> bool:
    """Whether no punctuation closes it. A Devanagari word may end in a mark, which is no letter."""
    return _WORD.match(text[-1:]) is not None


def with_code_set_apart(text: str) -> str:
    """With a space for the words and marks that would run into a name or a URL, as in "api_keyを設定"."""
    return text if text.isascii() else _NEVER_IN_CODE.sub(" ", text)
