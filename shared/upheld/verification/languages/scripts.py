"""What holds for a writing system, whichever language it writes."""

import re

import regex

HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002ffff"
HIRAGANA = "\u3041-\u3096"
KATAKANA = "\u30a1-\u30fa\u30fc\uff66-\uff9f"
UNSPACED = HAN + HIRAGANA + KATAKANA
"""The characters of Chinese and Japanese, as ranges for a pattern."""

HAS_UNSPACED = re.compile(f"[{UNSPACED}]")
_HAN_RUN = re.compile(f"[{HAN}]+")
_SYLLABLES = re.compile(f"[{HIRAGANA}{KATAKANA}\uac00-\ud7a3]+")
# `\w` in the standard library leaves out combining marks, and so cuts a Devanagari word at each vowel.
_WORD = regex.compile(rf"[{HAN}]+|[{HIRAGANA}]+|[{KATAKANA}]+|[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}]]+", regex.V1)


def size(text: str) -> int:
    """About how many characters of English say as much: three for a Chinese character, one and a half for a kana."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum(map(len, _HAN_RUN.findall(text))) + sum(map(len, _SYLLABLES.findall(text))) // 2


def runs(text: str) -> list[str]:
    """The words of a text. Where it has no spaces, they are its runs of one script."""
    return _WORD.findall(text)
