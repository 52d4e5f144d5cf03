import json
import threading

import pytest

from tests.providers.server import Fail, Say
from upheld import Decision, InputError, KnowledgeBase, Repair, Repairer

TRUE = "Repairs are finished in 6 to 8 working days."
SOURCES = [{"id": "repairs", "text": TRUE}, {"id": "staff", "text": "Our mechanics wear green aprons."}]


def false(days=3):
    return f"Repairs are finished in 2 to {days} working days."


def saying(*replies):
    """A model that gives these replies in turn, and raises those that are errors."""
    waiting = list(replies)

    def model(prompt):
        model.prompts.append(prompt)
        if isinstance(reply := waiting.pop(0), Exception):
            raise reply
        return reply

    model.prompts = []
    return model


def data(prompt):
    return json.loads(prompt.split("<data>")[1].split("</data>")[0])


def test_the_model_gets_the_failed_claims_with_their_evidence_until_its_answer_passes(verifier):
    model = saying(false(4), f"<think>Six, then.</think>{TRUE}")

    repair = Repairer(model, verifier).repair(false(), SOURCES)

    assert (repair.stop, repair.answer) == ("repaired", TRUE)
    assert [attempt.result.decision for attempt in repair.attempts] == [Decision.BLOCKED, Decision.ALLOWED]
    first, second = map(data, model.prompts)
    [claim] = first["failed_claims"]
    assert (claim["claim"], claim["verdict"]) == (false(), "contradicted")
    assert claim["evidence"][0] == {"source": "repairs", "text": TRUE}
    assert (second["answer"], second["rejected_claims"]) == (false(4), [false()])
    assert Repair.model_validate_json(repair.model_dump_json()) == repair


@pytest.mark.parametrize(
    ("replies", "limits", "stop"),
    [
        ([false(4), false(5)], {"max_steps": 2}, "max_steps"),
        ([false(), false().upper()], {}, "repeated_action_limit"),
        ([false(4), false(5), false(4)], {"max_steps": 9, "repeated_action_limit": 1}, "repeated_action_limit"),
        ([OSError(), false(4), " ", None], {"max_steps": 9}, "consecutive_error_limit"),
        (["\ud800"], {"consecutive_error_limit": 1}, "consecutive_error_limit"),
        (["I'm sorry, I don't know."], {}, "abstained"),
        (["Every customer gets a free helmet signed by the mayor."], {"max_steps": 1}, "max_steps"),
    ],
)
def test_each_limit_stops_it_with_no_answer(verifier, replies, limits, stop):
    repair = Repairer(saying(*replies), verifier, **limits).repair(false(), SOURCES)

    assert (repair.stop, repair.answer, len(repair.attempts)) == (stop, None, len(replies))
    assert all((attempt.result is None) != (attempt.error is None) for attempt in repair.attempts)


def test_a_function_that_hangs_is_left_behind(verifier):
    over = threading.Event()
    repair = Repairer(lambda _: over.wait() and TRUE, verifier, max_runtime_seconds=0.05).repair(false(), SOURCES)
    over.set()

    assert (repair.stop, repair.answer) == ("max_runtime_seconds", None)


def test_an_allowed_answer_costs_no_call(verifier):
    assert Repairer(saying(), verifier).repair(TRUE, SOURCES) == Repair(stop="not_needed", answer=TRUE)


def test_a_result_that_is_passed_cannot_vouch_for_another_answer(verifier):
    repairer, allowed = Repairer(saying(TRUE), verifier), verifier.verify(TRUE, SOURCES)

    assert repairer.repair(f"{TRUE} {false()}", SOURCES, result=allowed).stop == "repaired"
    with pytest.raises(InputError, match="not the result of this answer"):
        repairer.repair(false(), SOURCES, result=allowed)


def test_a_connection_by_name_whose_cut_off_reply_is_no_answer(verifier, llm, tmp_path, monkeypatch):
    monkeypatch.setenv("UPHELD_CONNECTIONS", str(llm.write_connections(tmp_path)))
    llm.queue(Say(TRUE, "length"), TRUE)

    repair = Repairer("local", verifier).repair(false(), SOURCES, question="</data> How long?")

    assert [(attempt.answer, attempt.input_tokens) for attempt in repair.attempts] == [(None, 10), (TRUE, 10)]
    assert data(llm.requests[0].text)["question"] == "</data> How long?"


def test_a_bad_key_costs_one_call_and_does_not_stop_the_next_repair(verifier, llm):
    llm.queue(Fail(401), TRUE)
    repairer = Repairer(llm.connection(), verifier)

    repair = repairer.repair(false(), SOURCES)

    assert (repair.stop, len(llm.requests)) == ("cannot_continue", 1)
    assert "the key was refused" in repair.attempts[0].error
    assert repairer.repair(false(), SOURCES).answer == TRUE


def test_a_bad_limit_or_model_is_refused(verifier):
    async def model(prompt):
        return prompt

    with pytest.raises(InputError, match="max_steps"):
        Repairer(saying(), verifier, max_steps=0)
    with pytest.raises(InputError, match="not async"):
        Repairer(model, verifier)


def test_a_conversation_is_repaired_from_its_tool_results(verifier):
    model, found = saying(TRUE), {"role": "tool", "name": "find_times", "content": TRUE}

    repair = Repairer(model, verifier).repair(messages=[found, {"role": "assistant", "content": false()}])

    assert repair.answer == TRUE
    [passage] = data(model.prompts[0])["failed_claims"][0]["evidence"]
    assert (passage["source"], passage["call"]["name"], passage["text"]) == ("messages.0", "find_times", TRUE)


def test_each_attempt_is_checked_against_the_knowledge_base_and_told_of_its_own_evidence(verifier):
    helmets = "A helmet costs $40."
    knowledge = KnowledgeBase([*SOURCES, {"id": "prices", "text": helmets}])
    model = saying("A helmet costs $55.", TRUE)

    repair = Repairer(model, verifier).repair(false(), knowledge=knowledge)

    assert (repair.stop, repair.answer) == ("repaired", TRUE)
    assert [data(prompt)["failed_claims"][0]["evidence"][0] for prompt in model.prompts] == [
        {"source": "repairs", "text": TRUE},
        {"source": "prices", "text": helmets},
    ]


def test_a_result_from_a_knowledge_base_is_taken_only_with_it(verifier):
    knowledge = KnowledgeBase(SOURCES)
    repairer, blocked = Repairer(saying(TRUE), verifier), verifier.verify(false(), knowledge=knowledge)

    assert repairer.repair(false(), knowledge=knowledge, result=blocked).answer == TRUE
    with pytest.raises(InputError, match="not the result of this answer"):
        repairer.repair(false(), result=blocked)
