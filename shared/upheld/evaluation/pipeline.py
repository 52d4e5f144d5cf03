"""Gets answers from the user's own pipeline."""

import asyncio
import inspect
import pkgutil
import sys
import sysconfig
import traceback
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from upheld.datasets.fields import field_of, normalize
from upheld.errors import InputError
from upheld.evaluation.example import Example

Pipeline = Callable[..., Any]
"""Takes a question, and `history` if it has such a parameter. May be async."""

_OUTPUTS = ("answer", "sources", "citations", "ranked_ids", "messages")
_EVIDENCE = {"ranked_ids", "sources", "messages"}
# A script's own `sys.exit(0)` would otherwise end the evaluation with the code of a pass.
_FAILURES = (Exception, SystemExit)
_NOT_THE_USERS = ("<", str(Path(__file__).parent), *map(sysconfig.get_path, ["stdlib", "purelib", "platlib"]))


def load_function(name: str) -> Callable[..., Any]:
    """The function that `module:function` or `path/file.py:function` names.

    The working directory is searched first, as by `python -m`, and before it a file's own folder, as by `python FILE`.
    """
    place, _, attribute = name.rpartition(":")
    folders, target = [Path.cwd()], name
    if place.endswith(".py"):
        if not (file := Path(place).absolute()).is_file():
            raise InputError(f"{place}: No such file.")
        folders, target = [file.parent, *folders], f"{file.stem}:{attribute}"
    sys.path[:] = dict.fromkeys([*map(str, folders), *sys.path])
    try:
        function: object = pkgutil.resolve_name(target)
    except _FAILURES as error:
        raise InputError(f"Cannot load {name!r} as module:function: {_failure_of(error)}") from error
    if not callable(function):
        raise InputError(f"{name!r} is not a function. Write it as module:function.")
    return function


def _failure_of(error: BaseException) -> str:
    """What went wrong, and at which line of the user's own code, short enough for a report."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(_NOT_THE_USERS)]
    place = f" at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
    return f"{type(error).__name__}{place}: {error}"[:300].encode(errors="replace").decode()


def parse_question(fields: dict[str, Any]) -> dict[str, Any]:
    """Check a row that a pipeline is to answer."""
    if "question" not in fields:
        raise InputError("question: Field required")
    Example.unanswered(fields, "")
    return fields


def answered(questions: Iterable[dict[str, Any]], pipeline: Pipeline) -> Iterator[Example]:
    """Ask each question in turn. A failure or an unusable reply is an error for that case alone."""
    takes_history = "history" in inspect.signature(pipeline).parameters
    # One loop for the whole run, since async clients stay bound to the first loop that they meet.
    runner = asyncio.Runner()
    try:
        for fields in questions:
            try:
                reply = pipeline(fields["question"], **{"history": fields.get("history", [])} if takes_history else {})
                if inspect.isawaitable(reply):
                    reply = runner.run(_awaited(reply))
            except _FAILURES as error:
                yield Example.unanswered(fields, f"the pipeline raised {_failure_of(error)}")
            else:
                yield _example(fields, reply)
    finally:
        runner.close()


async def _awaited(reply: Awaitable[Any]) -> Any:
    return await reply


def _example(fields: dict[str, Any], reply: Any) -> Example:
    # What an earlier run left in the row must not pass for this run's output. Sources alone may be fixed in advance.
    asked = {name: value for name, value in fields.items() if name == "sources" or name not in _OUTPUTS}
    try:
        row = asked | _outputs(reply)
        if "messages" in row:  # They hold the whole conversation.
            row.pop("history", None)
        if not isinstance(row.get("answer", ""), str) or _EVIDENCE.isdisjoint(row):
            raise InputError("return (answer, sources), with the answer as text")
        return Example.parse(row)
    except InputError as error:
        return Example.unanswered(fields, f"the pipeline's reply is unusable: {error}")


def _outputs(reply: Any) -> dict[str, Any]:
    """The fields that a pipeline gave: as a mapping, as `(answer, sources)` or as the answer alone."""
    if isinstance(reply, tuple) and len(reply) == 2:
        reply = {"answer": reply[0], "sources": reply[1]}
    elif not isinstance(reply, Mapping):
        reply = {"answer": reply}
    given = normalize(reply)
    # Only a retriever may give none. An answer of None would otherwise drop out of the score unseen.
    if "answer" not in given and ("answer" in map(field_of, reply) or _EVIDENCE.isdisjoint(given)):
        raise InputError("it has no answer")
    return {name: given[name] for name in _OUTPUTS if name in given}
