"""Verdicts of the real models on answers and sources in other languages."""

import json
import random
from pathlib import Path

import pytest

from upheld import Case, KnowledgeBase, Policy, Verifier
from upheld.inference.pairs import Score
from upheld.verification.languages import CHECKED

ENGLISH = "The museum is closed on Mondays. Children get in free. Large bags must be left in the cloakroom."
# In each language: the English source, its last sentence in other words, and a contradiction of its first.
TEXTS = {
    "es": (
        "El museo cierra los lunes. Los niños entran gratis. Los bolsos grandes deben dejarse en el guardarropa.",
        "Hay que dejar los bolsos grandes en el guardarropa.",
        "El museo está abierto los lunes.",
    ),
    "de": (
        "Das Museum ist montags geschlossen. Kinder zahlen nichts. Große Taschen sind an der Garderobe abzugeben.",
        "Große Taschen müssen Sie an der Garderobe lassen.",
        "Das Museum ist montags geöffnet.",
    ),
    "fr": (
        "Le musée est fermé le lundi. Les enfants ne paient pas. Les grands sacs doivent rester au vestiaire.",
        "Il faut laisser les grands sacs au vestiaire.",
        "Le musée est ouvert le lundi.",
    ),
    "pt": (
        "O museu fecha às segundas-feiras. As crianças não pagam. As bolsas grandes têm de ficar no vestiário.",
        "As bolsas grandes devem ser deixadas no vestiário.",
        "O museu está aberto às segundas-feiras.",
    ),
    "it": (
        "Il museo è chiuso il lunedì. I bambini entrano gratis. Le borse grandi vanno lasciate al guardaroba.",
        "Bisogna lasciare le borse grandi al guardaroba.",
        "Il museo è aperto il lunedì.",
    ),
    "nl": (
        "Op maandagen is het museum gesloten. Kinderen mogen gratis naar binnen. Grote tassen moeten in de garderobe.",
        "U moet grote tassen in de garderobe achterlaten.",
        "Het museum is op maandag geopend.",
    ),
    "pl": (
        "Muzeum jest nieczynne w poniedziałki. Dzieci wchodzą za darmo. Duże torby należy zostawić w szatni.",
        "Duże torby trzeba oddać do szatni.",
        "Muzeum jest otwarte w poniedziałki.",
    ),
    "ru": (
        "По понедельникам музей закрыт. Дети проходят бесплатно. Большие сумки необходимо сдавать в гардероб.",
        "Большие сумки нужно оставить в гардеробе.",
        "Да, по понедельникам музей работает.",
    ),
    "zh": (
        "博物馆周一闭馆。儿童免费入场。大件行李必须存放在衣帽间。",
        "大包需要寄存在衣帽间。",
        "博物馆周一照常开放。",
    ),
    "ja": (
        "美術館は月曜日が休館日です。子どもは入場無料です。大きな荷物はクロークに預けてください。",
        "大きなかばんはクロークに預ける必要があります。",
        "美術館は月曜日も開いています。",
    ),
    "ar": (
        "المتحف مغلق يوم الاثنين. يدخل الأطفال مجانًا. تُترك الحقائب الكبيرة في غرفة المعاطف.",
        "يجب ترك الحقائب الكبيرة في غرفة المعاطف.",
        "المتحف ليس مغلقًا يوم الاثنين.",
    ),
    "hi": (
        "संग्रहालय सोमवार को बंद रहता है। बच्चों का प्रवेश मुफ़्त है। बड़े बैग क्लोकरूम में छोड़ने होते हैं।",
        "आपको बड़े बैग क्लोकरूम में छोड़ने होंगे।",
        "संग्रहालय सोमवार को खुला रहता है।",
    ),
}
FILLER = [
    f"{subject} {predicate}."
    for subject in ("The gift shop", "The archive", "The car park", "The lecture hall", "The garden", "The library")
    for predicate in (
        "was rebuilt after the flood of the last century",
        "can be hired for weddings and other private events",
        "is looked after by volunteers from the village",
        "has step-free access from the northern gate",
        "takes payment by card only",
        "appears in a film about the town",
    )
]


def labels(result):
    return [claim.label for claim in result.claims]


def test_every_checked_language_is_tested_here():
    assert set(TEXTS) == set(CHECKED) - {"en"}


@pytest.mark.parametrize("code", TEXTS)
@pytest.mark.parametrize("in_english", [False, True])
def test_a_claim_is_judged_against_a_source_in_its_own_language_or_in_english(verifier, code, in_english):
    source, right, wrong = TEXTS[code]
    result = verifier.verify(f"{right}\n{wrong}", [ENGLISH if in_english else source])

    assert labels(result) == ["supported", "contradicted"]


@pytest.mark.parametrize("code", TEXTS)
def test_an_english_claim_is_judged_against_a_source_in_another_language(verifier, code):
    result = verifier.verify("The museum is closed on Mondays. Children have to pay.", [TEXTS[code][0]])

    assert labels(result) == ["supported", "contradicted"]


@pytest.mark.parametrize("code", ["de", "ru", "ja", "ar"])
@pytest.mark.parametrize("shared", [False, True])
def test_evidence_in_another_language_is_found_in_a_long_source(verifier, code, shared):
    shuffled = random.Random(0)
    paragraphs = [" ".join(shuffled.sample(FILLER, 5)) for _ in range(120)]
    text = "\n\n".join([*paragraphs[:70], ENGLISH, *paragraphs[70:]])
    evidence = {"knowledge": KnowledgeBase([text])} if shared else {"sources": [text]}

    right, wrong = verifier.verify("\n".join(TEXTS[code][1:]), **evidence).claims

    assert (right.label, wrong.label) == ("supported", "contradicted")
    assert "cloakroom" in text[right.evidence[0].start : right.evidence[0].end]
    assert "Mondays" in text[wrong.evidence[0].start : wrong.evidence[0].end]


def test_an_english_claim_finds_the_one_foreign_page_of_a_knowledge_base(verifier):
    pages = [" ".join(FILLER[start:] + FILLER[:start]) for start in range(5)]
    knowledge = KnowledgeBase([*pages, {"id": "ru", "text": TEXTS["ru"][0]}])

    [claim] = verifier.verify("Admission is free for children.", knowledge=knowledge).claims

    assert (claim.label, claim.evidence[0].source_id) == ("supported", "ru")


@pytest.mark.parametrize("code", ["es", "zh", "ar"])
def test_a_stream_reaches_the_same_verdicts_and_so_does_another_order_of_sources(verifier, code):
    source, right, wrong = TEXTS[code]
    answer, sources = f"{right} {wrong}", [{"id": "a", "text": source}, {"id": "b", "text": FILLER[0]}]
    guard = Verifier(Policy(halt_on_flagged=True), scorer=verifier.scorer).stream(sources[::-1])

    shown = "".join(guard.wrap(iter(answer)))

    assert shown.startswith(right)
    assert wrong not in shown
    assert guard.result.claims == verifier.verify(answer, sources).claims


def test_a_reply_in_another_language_is_judged_by_its_tools_result(verifier):
    def reply_to(result):
        call = {"id": "1", "type": "function", "function": {"name": "cancel_order", "arguments": '{"id": "K-4100"}'}}
        return verifier.verify(
            messages=[
                {"role": "user", "content": "Bitte storniert meine Bestellung K-4100."},
                {"role": "assistant", "content": None, "tool_calls": [call]},
                {"role": "tool", "tool_call_id": "1", "content": json.dumps(result)},
                {"role": "assistant", "content": "Ich habe Ihre Bestellung K-4100 storniert."},
            ]
        )

    assert labels(reply_to({"id": "K-4100", "status": "cancelled"})) == ["supported"]
    assert labels(reply_to({"error": "The order has already been shipped."})) == ["contradicted"]


def test_an_english_greeting_is_skipped_in_a_chinese_conversation(verifier):
    assert labels(verifier.verify("Hello!", [TEXTS["zh"][0]], "周一开门吗？")) == ["skipped"]


def test_a_source_in_an_unmeasured_language_leaves_the_claim_unchecked(verifier):
    [claim] = verifier.verify("The museum is closed on Mondays.", ["박물관은 월요일에 문을 닫습니다."]).claims

    assert (claim.label, claim.reason) == ("unchecked", "unreadable_language")


def test_a_callers_own_scorer_is_not_trusted_with_another_language():
    class Agreeable:
        fingerprint = "agreeable"

        def score(self, pairs):
            return [Score(entailment=1, contradiction=0, neutral=0) for _ in pairs]

    assert labels(Verifier(scorer=Agreeable()).verify(TEXTS["de"][2], [ENGLISH])) == ["unchecked"]


def test_english_never_reaches_the_multilingual_model(verifier):
    class Watched:
        fingerprint = verifier.scorer.fingerprint

        def score(self, pairs):
            assert not any(pair.multilingual for pair in pairs)
            return verifier.scorer.score(pairs)

    rows = map(json.loads, (Path(__file__).parent / "faults.jsonl").read_text().splitlines())
    cases = [Case.parse(row) for row in rows if not row["kind"].startswith("foreign")]

    assert len(list(Verifier(scorer=Watched()).verify_many(cases))) == len(cases)
