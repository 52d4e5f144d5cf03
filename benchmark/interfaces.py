"""Times every feature through every interface that has it, on a small input and on one ten times as large.

Name features, interfaces or both to run only those. The cache of scores is off. A command's time includes its start-up.
The library and the service are warm, and the time of the service includes that of all its processes and the browser.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import cache, cached_property, partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, expect, sync_playwright

from benchmark import generated
from benchmark.generated import Row, Shape
from benchmark.meter import measure
from benchmark.stack import PATIENCE, Stack, plain_environment, running_stack
from benchmark.streaming import TOKEN
from tests.providers.server import LanguageModels
from upheld import Case, Client, ConsistencyChecker, KnowledgeBase, LedgerFile, Policy, Verifier, evaluation
from upheld.drift import running, trials
from upheld.drift.folder import RunFolder
from upheld.drift.suite import Suite
from upheld.providers import Reply, Status
from upheld.thresholds.budgets import Budgets
from upheld.thresholds.fitting import Labelled, fit

INTERFACES = LIBRARY, CLI, HTTP, WEBSOCKET, DASHBOARD = "library", "CLI", "HTTP", "WebSocket", "dashboard"
Actions = dict[str, Callable[[], object]]
Feature = Callable[["Bench", Random, int], tuple[str, Actions]]
"""Prepares an input of scale 1 or 10, and gives its name and what each interface does with it."""


class Bench:
    """A folder, and whatever the chosen rows need, each started at its first use."""

    def __init__(self, cleanup: ExitStack, *, served: bool) -> None:
        self.served, self._enter = served, cleanup.enter_context
        self.folder = Path(self._enter(TemporaryDirectory()))
        self.folder.chmod(0o755)  # Postgres may run as another user.
        self.project = cache(self._project)

    @cached_property
    def verifier(self) -> Verifier:
        return Verifier()

    @cached_property
    def models(self) -> LanguageModels:
        return self._enter(closing(LanguageModels()))

    @cached_property
    def stack(self) -> Stack:
        connections = str(self.models.write_connections(self.folder))
        return self._enter(running_stack(self.folder, UPHELD_CACHE="off", UPHELD_CONNECTIONS=connections))

    @cached_property
    def client(self) -> Client:
        return self._connect(self.stack.state.api_key)

    @cached_property
    def browser(self) -> Browser:
        path = shutil.which("chromium") or shutil.which("google-chrome")
        return self._enter(sync_playwright()).chromium.launch(executable_path=path, args=["--disable-gpu"])

    def file(self, name: str, rows: Iterable[Any]) -> Path:
        (self.folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self.folder / name

    def command(self, *arguments: object, stdin: str = "", key: str = "") -> None:
        service = {"UPHELD_URL": self.stack.url, "UPHELD_API_KEY": key} if key else {}
        environment = plain_environment() | {"UPHELD_CACHE": "off"} | service
        line = [str(Path(sys.executable).with_name("upheld")), *map(str, arguments)]
        done = subprocess.run(line, cwd=self.folder, env=environment, input=stdin, capture_output=True, text=True)
        # A fault that was found is a result. A command that crashes exits 1 too.
        assert done.returncode in (0, 1), done.stdout + done.stderr
        assert "Traceback" not in done.stderr, done.stderr

    def job(self, route: str, body: Row) -> None:
        job = self.client.wait(self.client.submit_job(route, body))
        assert job.status == "done", job

    def _connect(self, key: str | None) -> Client:
        return self._enter(Client(self.stack.url, key, timeout=10 * PATIENCE))

    def _project(self, jobs: int) -> tuple[str, Client, Callable[[str, str], None]]:
        """A project of so many reviewed jobs: its key, a client, and a way to load a page until it shows a text."""
        key = self._connect(self.stack.state.operator_key).request("POST", "/projects", {"name": f"of-{jobs}"})["key"]
        client = self._connect(key)
        # A claim that repeats its source needs no model.
        cases = [{"sources": [fact.stated()], "answer": fact.stated()} for fact in generated.facts(Random(0), jobs)]
        for job in client.submit_many(cases):
            client.request(
                "POST", f"/jobs/{client.wait(job).id}/reviews", {"claim": 0, "right": True, "from_queue": True}
            )

        @cache
        def signed_in() -> Any:
            page = self.browser.new_page(base_url=self.stack.url)
            page.goto(client.request("POST", "/sign-in-links")["path"])
            expect(page.get_by_role("heading", name="Overview")).to_be_visible()
            return page

        def load(path: str, text: str) -> None:
            signed_in().goto(path)
            expect(signed_in().get_by_text(text).locator("visible=true").first).to_be_visible()
            expect(signed_in().locator("[aria-busy], .plot:not(:has(svg))")).to_have_count(0)

        return key, client, load


def verify(bench: Bench, name: str, rows: list[Row]) -> tuple[str, Actions]:
    if bench.served:
        return name, {HTTP: lambda: [*map(bench.client.wait, [bench.client.submit(**row) for row in rows])]}
    return name, {
        LIBRARY: lambda: [*bench.verifier.verify_many(map(Case.parse, rows))],
        CLI: partial(bench.command, "verify", bench.file("cases.jsonl", rows), "--json"),
    }


def verify_answers(bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    return verify(bench, f"{scale} × 3 claims", [generated.case(rng) for _ in range(scale)])


def verify_shape(name: str, known: int, shape: Shape, bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    row = generated.case(rng, known=known * scale, shape=shape)
    return verify(bench, name.format(known * scale, kB=len(row["sources"][0]) // 1000), [row])


def verify_conversation(bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    return verify(bench, f"a tool's {50 * scale} records", [generated.conversation(rng, known=50 * scale)])


def verify_german(bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    return verify(bench, f"{scale} × 3 claims in German", [generated.in_german(rng) for _ in range(scale)])


def verify_german_at_length(bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    row = generated.in_german(rng, known=200 * scale)
    return verify(bench, f"German over {len(row['sources'][0]) // 1000} kB of English", [row])


def audit(bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    """Ten answers against a folder of pages, with the indexing. The service has its collection already."""
    pages = [generated.case(rng) for _ in range(100 * scale)]
    rows, name = [{"answer": page["answer"]} for page in pages[:10]], f"{len(pages):,} pages"
    folder = bench.folder / f"pages-{rng.getrandbits(32)}"
    folder.mkdir()
    for number, page in enumerate(pages):
        (folder / f"{number}.txt").write_text(page["sources"][0])
    if bench.served:
        bench.command("sources", "put", folder.name, folder, key=bench.stack.state.api_key or "")
        return verify(bench, name, [row | {"collection": folder.name} for row in rows])

    def in_the_library() -> object:
        knowledge = KnowledgeBase([page["sources"][0] for page in pages])
        return [bench.verifier.verify(row["answer"], knowledge=knowledge) for row in rows]

    options = ("--source", folder, "--html", "report.html")
    return name, {
        LIBRARY: in_the_library,
        CLI: partial(bench.command, "verify", bench.file("log.jsonl", rows), *options),
    }


def stream(bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    row, name = generated.case(rng, claims=2 * scale, wrong=0), f"{2 * scale} claims"
    sources, tokens = row["sources"], TOKEN.findall(row["answer"])
    if bench.served:
        return name, {WEBSOCKET: lambda: [*bench.client.stream(sources).wrap(tokens)]}
    (bench.folder / "source.txt").write_text(sources[0])
    return name, {
        LIBRARY: lambda: [*bench.verifier.stream(sources).wrap(tokens)],
        CLI: partial(bench.command, "stream", "--source", "source.txt", stdin=row["answer"]),
    }


def consistency(bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    row, name = {"samples": generated.samples(rng, 5 * scale)}, f"{5 * scale} samples"
    if bench.served:
        return name, {HTTP: partial(bench.job, "consistency-checks", row)}
    return name, {
        LIBRARY: lambda: ConsistencyChecker(scorer=bench.verifier.scorer).check(**row),
        CLI: partial(bench.command, "consistency", bench.file("samples.jsonl", [row]), "--json"),
    }


def drift(bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    texts, name = generated.samples(rng, 5 * scale), f"{5 * scale} replies"
    written = {"tests": [{"name": "days", "prompt": "How soon?", "expected": texts[0], "repeats": len(texts)}]}
    if bench.served:
        bench.models.queue(*texts)
        bench.client.request("PUT", "/suites/depots", written)
        bench.job("consistency-checks", {"suite": "depots"})
        return name, {HTTP: partial(bench.job, "consistency-checks", {"suite": "depots", "evaluate_only": True})}
    suite = Suite.model_validate(written)
    replies = tuple(trials.Sample(reply=Reply(status=Status.ANSWERED, text=text)) for text in texts)
    run = trials.Run(trials=(trials.Trial(test=suite.tests[0], connection="local", samples=replies),))
    RunFolder(bench.folder / "runs").save("run", run)
    return name, {
        LIBRARY: lambda: running.evaluate(run.trials[0], run.started_at, bench.verifier, suite.evaluation),
        CLI: partial(bench.command, "drift", "evaluate", bench.file("suite.yaml", [written]), "--output", "runs"),
    }


def evaluate(judge: str, cases: int, bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    rows, name = [generated.case(rng, known=9) for _ in range(cases * scale)], f"{judge}, {cases * scale:,} × 3 claims"
    if bench.served:
        return name, {HTTP: partial(bench.job, "evaluations", {"cases": rows, "judge": judge})}
    file = bench.file("cases.jsonl", rows)
    return name, {
        LIBRARY: partial(evaluation.evaluate, file, judge=judge),
        CLI: partial(bench.command, "evaluate", file, "--judge", judge, "--output", "report.json"),
    }


def calibrate(bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    if bench.served:
        return stored("/reviews/fit", (), ("/review/calibration", "labels"), bench, rng, scale)
    pairs = [generated.labelled(rng) for _ in range(500 * scale)]
    answers = [Labelled(claims=result.claims, faithful=not row["hallucinated"], weight=1) for row, result in pairs]
    rows = bench.file("labelled.jsonl", (row for row, _ in pairs))
    results = bench.file("results.jsonl", (result.to_dict() for _, result in pairs))
    return f"{len(pairs):,} labelled results", {
        LIBRARY: partial(fit, answers, Policy(), Budgets()),
        CLI: partial(bench.command, "calibrate", rows, "--results", results),
    }


def ledger_verify(bench: Bench, rng: Random, scale: int) -> tuple[str, Actions]:
    if bench.served:
        return stored("/ledger/verify", ("ledger", "verify"), ("/ledger", "Allowed"), bench, rng, scale)
    path = bench.folder / f"ledger-{rng.random()}.jsonl"
    ledger = LedgerFile(path)
    for row, result in (generated.labelled(rng) for _ in range(50 * scale)):
        ledger.append(Case.parse(row), result)
    return f"a file of {50 * scale}", {LIBRARY: ledger.verify, CLI: partial(bench.command, "ledger", "verify", path)}


def stored(route: str, command: Any, page: Any, bench: Bench, _: Random, scale: int) -> tuple[str, Actions]:
    """A reading of a project's history, by a route and, where it has them, a command and a page."""
    if not bench.served:
        return "", {}
    key, client, load = bench.project(20 * scale)

    def download() -> None:
        with client.download("GET", route, query={"limit": 500} if route == "/jobs" else {}) as response:
            response.read()

    actions = {
        HTTP: download,
        CLI: command and partial(bench.command, *command, key=key),
        DASHBOARD: page and partial(load, *page),
    }
    return f"{20 * scale} jobs", {interface: action for interface, action in actions.items() if action}


FEATURES: dict[str, list[Feature]] = {
    "verify": [verify_answers, partial(verify_shape, "{kB:,} kB of prose", 200, generated.prose)],
    "shapes": [
        partial(verify_shape, "{kB:,} kB with no sentence break", 1_800, generated.unbroken),
        partial(verify_shape, "{:,} tiny sources", 100, generated.tiny_sources),
        partial(verify_shape, "a JSON record of {:,} keys", 200, generated.record),
        partial(verify_shape, "a table of {} rows", 50, generated.table),
    ],
    "conversation": [verify_conversation],
    "languages": [verify_german, verify_german_at_length],
    "audit": [audit],
    "stream": [stream],
    "consistency": [consistency],
    "drift": [drift],
    "evaluate": [partial(evaluate, "checker", 1), partial(evaluate, "lexical", 500)],
    "calibrate": [calibrate],
    "jobs": [partial(stored, "/jobs", ("jobs", "list", "--limit", 500), ("/jobs", "depot ships"))],
    "overview": [partial(stored, "/overview", (), ("/", "Allowed"))],
    "ledger-verify": [ledger_verify],
    "ledger-export": [partial(stored, "/ledger/export", ("ledger", "export", "export.jsonl"), ())],
}


def rows(bench: Bench, feature: Feature, interfaces: set[str]) -> Iterator[list[str]]:
    """For each interface: its name, the two inputs, and the cost of each."""
    names, costs = [], dict[str, list[str]]()
    for interface, warm_up in feature(bench, Random(0), 1)[1].items():
        if interface in interfaces - {CLI}:
            warm_up()
    for scale in (1, 10):
        name, actions = feature(bench, Random(scale), scale)
        names.append(name)
        for interface in filter(interfaces.__contains__, actions):
            if interface == DASHBOARD:
                actions[interface]()  # Each project's window signs in at its first use.
            wall, cpu, megabytes = measure(actions[interface])
            costs.setdefault(interface, []).extend([f"{wall:.3f}", f"{cpu:.2f}", f"{megabytes:.0f}"])
    return ([interface, names[0], *cells[:3], names[1], *cells[3:]] for interface, cells in costs.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", metavar="NAME", help=", ".join([*FEATURES, *INTERFACES]))
    only = set(parser.parse_args().only)
    if unknown := only - {*FEATURES, *INTERFACES}:
        parser.error(f"{min(unknown)} is neither a feature nor an interface")
    features = [name for name in FEATURES if name in only] or [*FEATURES]
    interfaces = only & {*INTERFACES} or {*INTERFACES}
    os.environ["UPHELD_CACHE"] = "off"
    expect.set_options(timeout=1000 * PATIENCE)
    print("| Feature | Interface | Small | Wall s | CPU s | Peak MB | Ten times | Wall s | CPU s | Peak MB |")
    print("|---|---|---|--:|--:|--:|---|--:|--:|--:|")
    # No stack runs while the library and the commands that need none are timed.
    for served in (False, True):
        if interfaces & ({CLI, HTTP, WEBSOCKET, DASHBOARD} if served else {LIBRARY, CLI}):
            with ExitStack() as cleanup:
                bench = Bench(cleanup, served=served)
                for name in features:
                    for cells in (row for feature in FEATURES[name] for row in rows(bench, feature, interfaces)):
                        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
