"""Carries out a plan, blocking or not. This is all the I/O of a call."""

import time
from typing import TypeVar

import anyio
import httpx2

from upheld.client.exchange import AttemptResult, Plan

T = TypeVar("T")


def run(http: httpx2.Client, plan: Plan[T], *, stream: bool = False) -> T:
    """With `stream`, the body of a successful response is left unread."""
    outcome: AttemptResult = None
    while True:
        try:
            step, outcome = plan.send(outcome), None
            if isinstance(step, httpx2.Request):
                outcome = http.send(step, stream=stream)
                if not outcome.is_success:
                    outcome.read()
            else:
                time.sleep(step)
        except httpx2.RequestError as error:
            outcome = error
        except StopIteration as end:
            result: T = end.value
            return result


async def arun(http: httpx2.AsyncClient, plan: Plan[T]) -> T:
    outcome: AttemptResult = None
    while True:
        try:
            step, outcome = plan.send(outcome), None
            if isinstance(step, httpx2.Request):
                outcome = await http.send(step)
            else:
                await anyio.sleep(step)
        except httpx2.RequestError as error:
            outcome = error
        except StopIteration as end:
            result: T = end.value
            return result
