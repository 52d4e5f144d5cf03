"""Which language a claim or a passage is taken to be in, and what follows from that before the model is asked."""

import json
import subprocess
import sys

import pytest

from upheld.domain.case import Case
from upheld.domain.result import Label
from upheld.verification.checks import AnswerReader, Check, read_case
from upheld.verification.languages import CHECKED, ENGLISH, detect, language_of
from upheld.verification.languages.catalogue import foreign_languages
from upheld.verification.questions import only_asks
from upheld.verification.reading.sources import read_passages

SOURCE = "Delivery is free and takes two days. The kitchen serves pico de gallo and coq au vin."
SENTENCES = {
    "en": ["Paris", "Café gift cards expire.", "Costs $1,290", "Use 5 µg of β-blocker", "La Casa De Maria"],
    "es": ["El envío es gratis para todos los pedidos.", "Tienes 30 días.", "Sí, claro."],
    "de": ["Die Reparatur dauert zwei Werktage.", "Versand kostet 5 Euro.", "Die Lieferung ist also kostenlos."],
    "fr": ["Les réparations sont terminées en deux jours.", "La livraison est gratuite.", "Oui."],
    "pt": ["O envio é gratuito para todos os pedidos.", "Não, a entrega demora três dias."],
    "it": [
        "La spedizione è gratuita per tutti gli ordini.",
        "Il libro The Lord of the Rings costa 12 euro e arriva domani.",
    ],
    "nl": ["De reparatie is binnen twee dagen klaar.", "Verzending is gratis."],
    "pl": ["Dostawa jest bezpłatna.", "Naprawa trwa dwa dni."],
    "ru": ["Ремонт занимает два дня.", "Доставка бесплатная.", "Да.", "Apple Watch Ultra стоит 900 долларов."],
    "zh": ["维修需要两天", "運費全免。"],
    "ja": ["修理には二日かかります。", "Apple Watch Series 9は在庫あり", "駅前店"],
    "ar": ["الشحن مجاني", "يستغرق الإصلاح يومين.", "نعم."],
    "hi": ["डिलीवरी मुफ़्त है।", "आपका order कल deliver होगा।"],
}
NEIGHBOURS = {
    "af": ["Die aflewering is gratis vir alle bestellings.", "Jy kan die produk binne dertig dae terugstuur."],
    "bg": ["Доставката е безплатна за всички поръчки.", "Можете да върнете продукта в рамките на 30 дни."],
    "ca": ["L'enviament és gratuït per a totes les comandes.", "Pots retornar el producte en un termini de 30 dies."],
    "cs": ["Doprava je zdarma pro všechny objednávky.", "Zboží můžete vrátit do 30 dnů."],
    "da": ["Du kan returnere varen inden for 30 dage."],
    "fa": ["ارسال برای همه سفارش‌ها رایگان است.", "تعمیر دو روز طول می‌کشد."],
    "fi": ["Toimitus on ilmainen kaikille tilauksille."],
    "gl": ["O envío é gratuíto e chega nunha semana, sen custo ningún.", "Podes devolver o produto coa túa factura."],
    "hi-Latn": ["Aapka order kal tak pahunch jayega.", "Haan, aap 30 din mein return kar sakte hain."],
    "id": ["Pengiriman gratis untuk semua pesanan."],
    "ko": ["모든 주문은 무료로 배송됩니다.", "네."],
    "lt": ["Pristatymas yra nemokamas visiems užsakymams."],
    "mr": ["सर्व ऑर्डरसाठी डिलिव्हरी मोफत आहे."],
    "ne": ["सबै अर्डरका लागि डेलिभरी निःशुल्क छ।"],
    "ro": ["Livrarea este gratuită pentru toate comenzile.", "Reparația durează două zile."],
    "sv": ["Frakten är gratis för alla beställningar.", "Reparationen tar två dagar."],
    "th": ["จัดส่งฟรีทุกคำสั่งซื้อ"],
    "tr": ["Tüm siparişlerde kargo ücretsizdir."],
    "uk": ["Доставка безкоштовна.", "Ремонт триває два дні."],
    "ur": ["تمام آرڈرز پر ترسیل مفت ہے۔"],
}


def each(examples):
    return [(code, text) for code, texts in examples.items() for text in texts]


def read(answer, question=None, source=SOURCE):
    return read_case(Case(answer=answer, question=question, sources=[source]))


def languages(answer, question=None, source=SOURCE):
    """Of the claims that go to the model."""
    return [item.language.code for item in read(answer, question, source) if isinstance(item, Check)]


@pytest.mark.parametrize(("code", "text"), each(SENTENCES))
def test_a_checked_language_is_known_from_one_sentence(code, text):
    assert detect(text) == language_of(code)
    assert language_of(code).is_checked


@pytest.mark.parametrize(("code", "text"), each(NEIGHBOURS))
def test_a_language_that_we_have_not_measured_is_unchecked(code, text):
    assert detect(text).code == code
    assert [claim.label for claim in read(text, "How does delivery work?")] == [Label.UNCHECKED]


def test_a_word_that_tells_an_unchecked_language_is_in_no_checked_one():
    common = {word for code in CHECKED for word in language_of(code).stop_words | language_of(code).common_words}
    unchecked = [language for language in foreign_languages() if not language.is_checked]
    assert {word for language in unchecked for word in language.common_words} & common == set()


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Ist der Versand kostenlos?", "Ja.", ["de"]),
        ("Is de verzending gratis?", "Ja.", ["nl"]),
        ("¿El envío es gratis?", "No.", ["es"]),
        ("La spedizione è gratuita?", "No.", ["it"]),
        ("Is delivery free?", "No.", ["en"]),
        ("Is delivery free?", "Sí, claro.", ["es"]),
        (None, "Ja.", ["de"]),
        ("Was kostet der Versand?", "**Preis:** 12 €\n**Kontakt:** Mehmet Yılmaz", ["de", "de"]),
        ("Was kostet der Versand?", "| | Basis | Plus |\n|-|-|-|\n| Express | ✗ | ✓ |", ["de", "de"]),
        ("Was kostet der Versand?", '{"price": 1.500, "note": "Der Versand ist frei."}', ["en", "de"]),
        ("¿El envío es gratis?", "Yes, delivery is free. Two days.", ["en", "en"]),
        ("Is delivery free?", "It is free. La livraison est gratuite. Total : 0 €", ["en", "fr", "fr"]),
        ("送料はいくらですか？", "送料無料", ["ja"]),
        ("What do you serve?", "We serve:\n- pico de gallo\n- coq au vin\n- 全聚德 roast duck", ["en"] * 4),
        ("How do I go back?", "Run kubectl rollout undo.", ["en"]),
    ],
)
def test_a_claim_follows_its_conversation_unless_its_words_show_another_language(question, answer, expected):
    assert languages(answer, question) == expected


def test_a_claim_from_the_foreign_half_of_a_page_is_not_english():
    page = "Delivery is free for all of our customers, and it takes two days.\n\nEl envío es gratis y tarda dos días."
    assert languages("El envío es gratis.", "Is delivery free?", page) == ["es"]


def test_a_stream_gives_each_claim_the_same_language():
    answer = "No. El envío es gratis. Total: 0 €\nIt takes two days. No."
    reader = AnswerReader(Case(answer="", question="¿Cuesta algo el envío?", sources=[SOURCE]))
    checks = [check for character in answer for check in reader.feed(character)] + reader.finish()
    assert [check.language.code for check in checks] == ["es", "es", "es", "en", "en"]


def test_plain_english_loads_no_detector():
    program = f"""
import sys
from upheld.domain.case import Case
from upheld.verification.checks import read_case
answer = "Yes. Dr. Müller ships it from São Paulo.\\n- pico de gallo\\n- Run `kubectl rollout undo`."
read_case(Case(answer=answer, question="Is it free?", sources=[{SOURCE!r}, '{{"origin": "LAS", "to": "DEN"}}']))
assert "py3langid" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_mixed_document_has_a_language_for_each_passage():
    source = (
        "# Shipping\nAll of our parcels are sent by road, and they arrive within the week.\nLimit: 1,500 kg\n\n"
        "# Versand\nAlle Pakete werden mit dem Lkw verschickt.\nLimit: 1.500 kg\n\n所有包裹均由卡车运送。"
    )
    assert [passage.language.code for passage in read_passages(source)] == [*["en"] * 3, *["de"] * 3, "zh"]


def test_json_is_english_but_for_its_long_strings():
    record = {"locale": "de", "city": "San José", "weight": 1.5, "note": "Die Lieferung ist leider verspätet."}
    assert [passage.language.code for passage in read_passages(json.dumps(record))] == ["en", "en", "en", "de"]


def test_a_table_is_in_the_language_of_its_document():
    source = "Das sind die Preise für unsere Tarife:\n\n| Tarif | Preis (€) |\n|---|---|\n| Plus | 1.500 |"
    price = read_passages(source)[-1]
    assert (price.text, price.language.code) == ("Preis (€): 1.500 EUR", "de")


@pytest.mark.parametrize(
    ("code", "text", "other"),
    [
        ("es", "los envíos", "un envio"),
        ("de", "die Lieferungen", "eine Lieferung"),
        ("ru", "о счёте", "счета"),
        ("ar", "إلى الأسعار", "الاسعار"),
        ("hi", "किताबों की", "किताब"),
        ("zh", "我们的运费", "运费"),
        ("ja", "ＡＰＩの送料です", "API 送料"),
    ],
)
def test_forms_of_a_word_are_one_search_term(code, text, other):
    assert language_of(code).terms(text) == language_of(code).terms(other) != []


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("¿Cuánto cuesta el envío?", "¡Claro! Gracias por tu paciencia. ¿Puedo ayudarte con algo más?"),
        ("Was kostet der Versand?", "Das weiß ich nicht. Ich hoffe, das hilft. Wie lautet Ihre Kundennummer?"),
        ("Сколько стоит доставка?", "Здравствуйте! Извините, я не знаю."),
        ("运费是多少？", "您好，感谢您的咨询！还有其他问题吗？"),
        ("كم سعر الشحن؟", "مرحبًا بك! هل أساعدك في شيء آخر؟"),
    ],
)
def test_greetings_refusals_and_plain_questions_are_skipped(question, answer):
    assert {claim.label for claim in read(answer, question)} == {Label.SKIPPED}


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("¿El envío es gratis?", "¡Claro!"),
        ("¿El envío es gratis?", "Gracias, sí."),
        ("¿Cuánto cuesta el envío?", "¿Sabías que el envío es gratis?"),
        ("¿Cuánto cuesta el envío?", "El envío es gratis, ¿algo más?"),
        ("¿Cuánto cuesta el envío?", "¿Cuándo quieres recibir los 20 €?"),
        ("Posso trocar quando chegar?", "Com certeza!"),
        ("Kann ich stornieren?", "Natürlich."),
        ("Kann ich stornieren?", "Nein, tut mir leid."),
        ("Kann ich stornieren?", "Das hilft."),
        ("いつでも解約できますか？", "もちろんです。"),
        ("可以退货吗？", "抱歉，不可以。"),
        ("هل الشحن مجاني؟", "بالتأكيد."),
        ("क्या डिलीवरी मुफ़्त है?", "जी हाँ।"),
    ],
)
def test_what_may_assert_something_goes_to_the_model(question, answer):
    assert len(languages(answer, question)) == 1


def test_a_list_of_sources_is_skipped_unless_it_says_more():
    case = Case(
        answer="运费免费。\n\n来源：\n- faq.pdf\n- 退货也免费", sources=[{"id": "faq.pdf", "text": "运费免费。"}]
    )
    assert [item.piece.text for item in read_case(case) if isinstance(item, Check)] == ["运费免费。", "- 退货也免费"]


@pytest.mark.parametrize(
    ("sentence", "asks"),
    [
        ("¿El envío es gratis?", True),
        ("Mi envío es gratis, ¿verdad?", True),
        ("¿Dónde está mi pedido A-17?", False),
        ("wann kommt das paket", True),
        ("运费是免费的吗", True),
        ("送料は無料ですか。", True),
        ("送料は無料です。", False),
        ("هل الشحن مجاني؟", True),
    ],
)
def test_a_users_question_asserts_nothing(sentence, asks):
    assert only_asks(sentence, detect(sentence)) is asks


@pytest.mark.parametrize(
    ("source", "answer", "wrong"),
    [
        (
            "api_keyを設定してください。詳細はhttps://a.io/docsにあります。",
            "`api_key`の説明はhttps://a.io/docsをご覧ください。",
            [],
        ),
        ("api_keyを設定してください。", "設定でapi_Keyを指定します。", ["api_Key"]),
        ("Usa `sync --all` para copiar.", "No existe la opción `--force` en el programa.", []),
        ("Usa `sync --all` para copiar.", "Usa la opción `--force` para copiar.", ["--force"]),
        ("Define SHOP_API_KEY y ya está.", "Define la clave así:\n```sh\nexport SHOP_API_KEY=TU_API_KEY\n```", []),
        (SOURCE, "Lieferung kostenlos", []),
    ],
)
def test_code_is_exact_in_any_language_and_english_rules_find_no_false_fault(source, answer, wrong):
    findings = [found for item in read(answer, source=source) for found in item.findings]
    assert [word for found in findings if found.holds is False for word in found.words] == wrong


def test_the_model_hears_how_the_latest_call_went():
    call = {"id": "1", "type": "function", "function": {"name": "cancel_order", "arguments": '{"id": "A-17"}'}}
    messages = [
        {"role": "user", "content": "Cancela mi pedido A-17, por favor."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Error: the order has shipped"},
        {"role": "assistant", "content": "He cancelado tu pedido."},
    ]
    (check,) = read_case(Case.parse({"messages": messages}))
    assert check.language != ENGLISH
    assert [finding.sentence for finding in check.findings] == ["The call to cancel order failed."]
