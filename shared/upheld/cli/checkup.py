"""The checks of `upheld doctor`. Each says what it found, and none stops the others."""

import os
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from dotenv import dotenv_values

from upheld.cli.exits import Exit
from upheld.client.address import ClientSettings
from upheld.consistency.checker import ConsistencyChecker
from upheld.domain.result import Decision
from upheld.errors import InputError, UpheldError
from upheld.inference.loading import load_scorer
from upheld.providers import Connection, Provider, ProviderError, Status, load_connections
from upheld.server.settings import ServerSettings
from upheld.settings import Device, Settings
from upheld.verification.verifier import Verifier

_SOURCE = "The library opens at 9 am on weekdays. Members may borrow six books at a time. It is closed on Sundays."
_ANSWERS = (
    ("a paraphrase passes", "Members can borrow six books at once.", True),
    ("a wrong number is caught", "Members may borrow nine books at a time.", False),
    ("an opposite is caught", "The library is open on Sundays.", False),
    ("an invention is caught", "The library has a cafe on its roof.", False),
)
_QUESTION = "What is the capital of France?"
_SAMPLES = ("Paris.", "The capital of France is Paris.", "Lyon.")
_SECONDS_TO_ANSWER = 60


class Check(NamedTuple):
    name: str
    detail: str
    exit: Exit = Exit.PASSED
    warns: bool = False


def examine(
    model: Path | None, device: Device | None, file: Path | None, to_call: Sequence[str], *, every: bool
) -> Iterator[Check]:
    """Only the connections in `to_call`, or with `every` all of them, are called."""
    try:
        settings = ServerSettings.load(model=model, device=device)
    except InputError as error:
        yield Check("settings", str(error), Exit.BAD_INPUT)
        return
    yield Check("settings", f"device {settings.device}, cache {settings.cache_dir if settings.cache else 'off'}")
    yield from _misspelt_settings()
    try:
        yield from _model(settings)
    except UpheldError as error:
        yield Check("model", str(error), Exit.BAD_INPUT if isinstance(error, InputError) else Exit.NOT_MEASURED)
    try:
        connections = load_connections(file)
        called = list(connections) if every else [connections.get(name) for name in to_call]
    except InputError as error:
        yield Check("connections", str(error), Exit.BAD_INPUT)
        return
    found = f"{len(connections)} in {connections.path}" if connections.path else "none, and verifying needs none"
    yield Check("connections", found, warns=every and not connections)
    for connection in connections:
        yield _connection(connection, call=connection in called)


def _misspelt_settings() -> Iterator[Check]:
    of_compose = ("app_password", "owner_password", "redis_password", "listen")
    known = [name.upper() for name in (*ServerSettings.model_fields, *ClientSettings.model_fields, *of_compose)]
    for variable in sorted({*os.environ, *dotenv_values(".env")}):
        name = variable.upper().removeprefix("UPHELD_")
        if name != variable.upper() and name not in known and (near := get_close_matches(name, known, 1, 0.8)):
            yield Check(variable, f"no such setting. Did you mean UPHELD_{near[0]}?", warns=True)


def _model(settings: Settings) -> Iterator[Check]:
    scorer = load_scorer(settings)
    verifier = Verifier(scorer=scorer)
    yield Check("model", verifier.fingerprint)
    for name, answer, faithful in _ANSWERS:
        decision = verifier.verify(answer, [_SOURCE]).decision
        yield Check(name, decision, Exit.PASSED if (decision is Decision.ALLOWED) == faithful else Exit.FAILED)
    groups = [cluster.members for cluster in ConsistencyChecker(scorer=scorer).check(_SAMPLES, _QUESTION).clusters]
    detail = f"{len(groups)} meanings in {len(_SAMPLES)} samples"
    yield Check("samples cluster by meaning", detail, Exit.PASSED if groups == [(0, 1), (2,)] else Exit.FAILED)


def _connection(connection: Connection, *, call: bool) -> Check:
    name = f"connection {connection.name}"
    try:
        provider = Provider(connection.model_copy(update={"max_retries": 0}))
    except InputError as error:
        return Check(name, str(error), Exit.BAD_INPUT if call else Exit.PASSED, warns=True)
    if not call:
        return Check(name, "its variables are set. It was not called: --all or -c would")
    reply = provider.chat("Reply with the one word: ready", timeout=_SECONDS_TO_ANSWER)
    if reply.answered:
        return Check(name, f"{reply.model or connection.model} answered in {reply.seconds:.1f} s")
    if reply.status is Status.FAILED:
        # A connection does not say which kind of model it leads to.
        try:
            [vector] = Provider(provider.connection).embed(["ready"], timeout=_SECONDS_TO_ANSWER)
        except ProviderError:
            pass
        else:
            return Check(name, f"gives embeddings of {len(vector)} numbers, but no answers. {reply.error}", warns=True)
    return Check(name, reply.error or reply.status, Exit.FAILED)
