"""Finds who wrote each part of an email thread."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from upheld.verification.english import pasted
from upheld.verification.reading.turns import Turn

_LINE = re.compile(r"^(?P<quotes>(?:> ?)*+)(?P<words>[^\n]*)", re.M)
_SIGNED_NAME = re.compile(r"[A-ZÀ-Þ][\w.'’-]{0,24}(?: [A-ZÀ-Þ][\w.'’-]{0,24}){0,2}")
_HEADER_BLOCK = 600
"""Characters after "From:" in which the other headers stand."""
_LONGEST_NAME = 60
_LONGEST_LETTER = 60
"""Lines. A signature further down is more likely that of a sample letter in some other document."""


@dataclass(slots=True, eq=False)
class _Message:
    author: str = ""
    lines: int = 0


def written_turns(text: str) -> list[Turn]:
    """The stretches of a thread that have a known writer, in order."""
    lines = [line for line in _LINE.finditer(text) if line[0].strip()]
    messages = _messages(text, lines)
    if not any(message.author for message in messages):
        return []
    turns = []
    for message, run in groupby(zip(messages, lines, strict=True), key=lambda pair: pair[0]):
        own = [line for _, line in run]
        quotes = [line.span("quotes") for line in own if line["quotes"]]
        turns.append(Turn(own[0].start(), own[-1].end(), message.author, quotes))
    return turns


def _messages(text: str, lines: Sequence[re.Match[str]]) -> list[_Message]:
    """The message that each line belongs to."""
    messages = []
    by_depth: dict[int, _Message] = {}
    previous = announced = ""
    for line in lines:
        depth, words = line["quotes"].count(">"), line["words"].strip()
        if author := _sender(text, line) or announced:
            by_depth[depth] = _Message(author)
        message = by_depth.setdefault(depth, _Message())
        message.lines += 1
        is_signed = pasted.SIGN_OFF.fullmatch(previous) and _SIGNED_NAME.fullmatch(line["words"].rstrip())
        if is_signed and not message.author and message.lines <= _LONGEST_LETTER:
            message.author = words
        messages.append(message)
        announced = _quoted_writer(words) if words.endswith("wrote:") else ""
        if words.endswith("wrote:") and not announced and len(words) < _LONGEST_NAME:
            announced = _quoted_writer(f"{previous} {words}")  # Mail programs wrap this line too.
        previous = words
    return messages


def _sender(text: str, line: re.Match[str]) -> str:
    sender = pasted.SENDER.match(line["words"].strip())
    # A journey has a "From:" too, but no address and no subject.
    if sender and ("@" in sender["who"] or pasted.MAIL_HEADER.search(text, line.end(), line.end() + _HEADER_BLOCK)):
        return _name(sender["who"])
    return ""


def _quoted_writer(words: str) -> str:
    attribution = pasted.ATTRIBUTION.fullmatch(words)
    if not attribution:
        return ""
    if attribution["who"]:
        return _name(attribution["who"]) if "@" in attribution["who"] else ""
    when = pasted.BEFORE_THE_WRITER.match(attribution["when_and_who"])
    return _name(attribution["when_and_who"][when.end() :]) if when else ""


def _name(mailbox: str) -> str:
    """The name in `"Ana Ruiz" <ana@example.com>`, or the address where there is none."""
    name = re.split(r" ?[<\[]", mailbox, maxsplit=1)[0].strip("\"', ")
    return (name or mailbox.strip("<> "))[:_LONGEST_NAME]
