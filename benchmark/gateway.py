"""What the gateway adds to a stream, beside calling the provider directly, on real agents' conversations.

The provider is local and writes a token every 10 ms. It, the clients and the whole stack share the machine's cores,
and the score cache is off. It needs a quiet machine.
"""

import argparse
import asyncio
import json
import random
import re
import sys
import time
from bisect import bisect_left
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx2
import numpy as np

from benchmark.labelled import Row, answer_of, read_rows
from benchmark.provider import Json, Provider, Script, running_provider
from benchmark.stack import PATIENCE, Figure, Stack, eventually, report, running_stack

_TOKEN = re.compile(r"\s*\S{1,4}|\s+")
_TOKEN_SECONDS = 0.01
_FIRST_TOKENS = 40
_SENTENCES_SECONDS = 35
_STREAMS = 200
_RULES = "Repairs are finished in 6 to 8 working days. An inspection costs $25."
_CROWD = ["Repairs take 6 to 8 working days. ", "An inspection ", "costs $25."]


class Received(NamedTuple):
    started: float
    times: list[float]
    lengths: list[int]
    """Of the text so far, at each of those times."""
    report: Json | None


class Bench:
    def __init__(self, stack: Stack, provider: Provider, http: httpx2.AsyncClient) -> None:
        self._stack, self._provider, self._http = stack, provider, http
        self._api = stack.client(stack.state.api_key)

    async def receive(self, url: str, messages: list[Json], **fields: str) -> Received:
        body = json.dumps({"model": "gpt", "messages": messages, "stream": True, **fields})
        started, times, sizes, verdict = time.perf_counter(), [], [], None
        async with self._http.stream("POST", f"{url}/v1/chat/completions", content=body) as response:
            async for event in httpx2.EventSource(response.raise_for_status()):
                chunk = {} if event.data == "[DONE]" else json.loads(event.data)
                verdict = chunk.get("upheld", verdict)
                if chunk.get("choices") and (text := chunk["choices"][0]["delta"].get("content")):
                    times.append(time.perf_counter())
                    sizes.append(len(text))
        return Received(started, times, list(accumulate(sizes)), verdict)

    async def first_tokens(self, rows: list[Row]) -> list[float]:
        """Seconds that shadow mode adds."""
        self._api.put("/v1/policy", json={"shadow": True}).raise_for_status()
        added = []
        for row in rows[:_FIRST_TOKENS]:
            waits = []
            for url in (self._provider.url, self._stack.url):
                self._provider.reply = Script(["Hello."])
                received = await self.receive(url, row["messages"][:-1])
                waits.append(received.times[0] - received.started)
            added.append(waits[1] - waits[0])
            self._wait_until_idle()
        return added

    async def sentences(self, rows: list[Row]) -> list[float]:
        """Seconds from when the provider sends the last token of a claim that asserts something, until it arrives."""
        self._api.put("/v1/policy", json={}).raise_for_status()
        until, delays = time.monotonic() + _SENTENCES_SECONDS, []
        for row in rows:
            if time.monotonic() > until:
                break
            script = self._provider.reply = Script(_TOKEN.findall(answer_of(row)), pause=_TOKEN_SECONDS)
            received = await self.receive(self._stack.url, row["messages"][:-1])
            assert received.report
            if received.report["shown"] != "reply":
                continue
            sent = list(accumulate(map(len, script.chunks)))
            for claim in self._api.get(f"/v1/jobs/{received.report['job_id']}").json()["result"]["claims"]:
                if claim["label"] != "skipped":
                    arrived = received.times[bisect_left(received.lengths, claim["end"])]
                    delays.append(arrived - script.sent_at[bisect_left(sent, claim["end"])])
        return delays

    async def crowd(self) -> tuple[int, int, float]:
        """How many streams had a job open at once, how many arrived checked and whole, and the seconds for all."""
        scripts = [Script(_CROWD, stall_at=2) for _ in range(_STREAMS)]
        self._provider.reply = lambda body: scripts[int(body["user"])]
        messages = [{"role": "system", "content": _RULES}, {"role": "user", "content": "How long, and how much?"}]
        started, held = time.monotonic(), 0
        streams = asyncio.gather(*(self.receive(self._stack.url, messages, user=str(n)) for n in range(_STREAMS)))
        while held < _STREAMS and time.monotonic() < started + 20:
            await asyncio.sleep(0.5)
            [held] = self._stack.sql("SELECT count(*) FROM streams")
        for script in scripts:
            script.resume.set()
        checked = [each for each in await streams if each.report and each.report["checked"]]
        return held, sum(each.lengths[-1] == len("".join(_CROWD)) for each in checked), time.monotonic() - started

    def _wait_until_idle(self) -> None:
        eventually(lambda: self._stack.sql("SELECT count(*) FROM jobs WHERE finished_at IS NULL") == [0])


def _delay(name: str, seconds: list[float], target: int) -> Figure:
    median, high = 1000 * np.percentile(seconds, [50, 95])
    return Figure(name, f"{median:.1f} ms (p95 {high:.0f} ms, of {len(seconds)})", f"{target} ms", median <= target)


async def measure(stack: Stack, provider: Provider, rows: list[Row]) -> list[Figure]:
    headers, limits = {"Authorization": f"Bearer {stack.state.api_key}"}, httpx2.Limits(max_connections=None)
    async with httpx2.AsyncClient(headers=headers, limits=limits, timeout=PATIENCE, trust_env=False) as http:
        bench = Bench(stack, provider, http)
        first_tokens = await bench.first_tokens(rows[::-1])
        sentences = await bench.sentences(rows)
        held, whole, seconds = await bench.crowd()
    crowd = f"{held} held, {whole} checked and whole, in {seconds:.0f} s"
    return [
        _delay("Shadow mode adds to the first token, median", first_tokens, 10),
        _delay("Enforcing adds to a sentence, median", sentences, 100),
        Figure("Streams at once, enforcing", crowd, str(_STREAMS), held == whole == _STREAMS),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The folder that has dev/agents.jsonl.gz")
    rows = [row for row in read_rows(parser.parse_args().data / "dev/agents.jsonl.gz") if not row["hallucinated"]]
    random.Random(0).shuffle(rows)
    with TemporaryDirectory() as name, running_provider() as provider:
        connections = Path(name) / "connections.yaml"
        connections.write_text(json.dumps({"connections": provider.connections()}))
        settings = {"UPHELD_CACHE": "off", "UPHELD_DEVICE": "cpu", "UPHELD_CONNECTIONS": str(connections)}
        with running_stack(Path(name), **settings) as stack:
            return report(asyncio.run(measure(stack, provider, rows)))


if __name__ == "__main__":
    sys.exit(main())
