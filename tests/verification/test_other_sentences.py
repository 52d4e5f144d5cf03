"""Sentences, words and context in languages other than English."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.verification.test_claims import assert_every_word_lies_in_one
from upheld.verification.answer.claims import Shape, Splitter, split_claims
from upheld.verification.answer.context import Discourse
from upheld.verification.languages import language_of, size
from upheld.verification.languages.length import first_words, last_words, word_count
from upheld.verification.reading.sources import read_passages
from upheld.verification.sentences import LONGEST

FRAGMENTS = [
    *["am 9", "9", ".", ". ", " ", "\n", "Oktober", "April", "z. B.", "Die", "der", "Sr.", "M.", "es", "Así", "¿", "?"],
    *["т. е.", "ул.", "Москва", "г", "« ", " »", "\u202f", "„", "“", " : ", "**", "*", "[1]", "(", ")", "!", "the"],
    *[
        "维修",
        "。",
        "，",
        "、",
        "：",
        "；",
        "「",
        "」",
        "と",
        "（",
        "）",
        "来源1",
        "【注意】",
        "【1】",
        "【",
        "・",
        "1、",
        "①",
        "．",
    ],
    *["运费" * 45, "ですが" * 40, "el envío de la casa " * 10, ", pero ", "है", "।", "د", "،", "؟", "مرحبا " * 50],
]
answers = st.lists(st.sampled_from(FRAGMENTS), max_size=24).map("".join)
seeded = settings(max_examples=300, derandomize=True, deadline=None)

SPACED = [
    ["Das Paket kommt am 9. Oktober an.", "Es gilt z. B. für Bücher, d. h. Romane.", "Das sind ca. 30 Stück."],
    ["Wir liefern bis 3. April.", "Sie fahren in der 2. Klasse.", "Es ist Gleis 4.", "Das Kabel misst 2 m.", "Gut."],
    ["Estimado Sr. García, llega el lunes.", "¿Lo quiere antes?", "¡Así es!", "Así es.", "Vive en EE. UU. desde 2020."],
    [
        "M. Dupont a dit : « C'est gratuit. »",
        "Vraiment ?",
        "Oui, p. ex. le lundi !",
        "Prenez le plan B.",
        "Le prix baisse.",
    ],
    ["Gentile Sig. Rossi, costa 5 €.", "Vedi pag. 4."],
    ["Dat geldt o.a. voor dhr. Jansen.", "Het kost max. 20 euro."],
    ["Biuro jest przy ul. Długiej 5.", "Działa od 2020 r.", "Zapraszamy."],
    ["Офис в г. Казань на ул. Ленина, д. 5, т. е. в центре.", "Он открыт с 2020 г.", "Вход стоит 50 руб.", "Ждём."],
    ["سيراك د. أحمد غدًا.", "هل يناسبك ذلك؟", "السعر ٥٠ ريالًا."],
    ["डॉ. शर्मा कल आएँगे।", "इसमें लगेंगे दो दिन.", "क्या यह ठीक है?"],
]
UNSPACED = [
    ["维修需要3.5天！", "他说：“运费免费。”", "好的!", "**请保留收据。**", "**注意**：不退款。[1]"],
    [
        "「返品できます。」と書かれています。",
        "送料は無料です（沖縄を除く）。",
        "【注意】開封後は不可です．",
        "以上です。",
    ],
]


@pytest.mark.parametrize(("sentences", "gap"), [(one, " ") for one in SPACED] + [(one, "") for one in UNSPACED])
def test_answers_and_sources_are_cut_at_the_ends_of_sentences(sentences, gap):
    text = gap.join(sentences)
    assert [piece.text for piece in split_claims(text)] == sentences
    assert [text[passage.start : passage.end] for passage in read_passages(text)] == sentences


@pytest.mark.parametrize("bullet", ["・", "● ", "1、", "2.", "（3）", "①", "一、"])
def test_a_bullet_needs_no_space_after_it(bullet):
    (item,) = split_claims(f"{bullet}运费免费")
    assert (item.shape, item.statement) == (Shape.ITEM, "运费免费")


@pytest.mark.parametrize(
    "line", ["9. Oktober: Anreise", "12. April: Abreise mit dem Zug", "1、2日で届きます", "1.5倍です"]
)
def test_a_number_that_opens_a_line_is_kept_where_it_is_no_bullet(line):
    assert [piece.statement for piece in split_claims(line)] == [line]


def test_an_english_list_item_may_open_with_a_month():
    assert split_claims("1. April sales rose.")[0].statement == "April sales rose."


def test_text_without_spaces_has_its_phrases_as_words():
    (piece,) = split_claims("价格：1，000元，9：30开门、周日休息。")
    assert [word.text for word in piece.words] == ["价格:", "1，000元，", "9:30开门、", "周日休息。"]


def test_a_french_label_is_a_label():
    assert split_claims("**Prix**\u202f: 12 €")[0].statement == "Prix: 12 €"


@pytest.mark.parametrize(
    "text", ["Es gratis (Fuente 2).", "Das ist frei [Quelle 2].", "运费免费（来源2）。", "無料です【出典2】。"]
)
def test_a_marker_may_name_its_source_in_any_language(text):
    (piece,) = split_claims(text, ["1", "2"])
    assert piece.markers == ("2",)
    assert "2" not in piece.statement


@pytest.mark.parametrize(
    ("clause", "joint"),
    [
        ("所有订单都会在两个工作日内从我们的仓库发出", "，"),
        ("el pedido sale de nuestro almacén en dos días", ", pero "),
    ],
)
def test_a_long_sentence_is_cut_after_a_clause(clause, joint):
    first, *_ = pieces = split_claims(joint.join([clause] * 12))
    assert first.text.endswith(clause + joint[0])
    assert all(size(piece.text) <= LONGEST for piece in pieces)


@pytest.mark.parametrize(
    ("code", "subject", "claim"),
    [
        ("de", "Der Tarif Plus kostet 12 €.", "Er enthält fünf Nutzer und eine tägliche Sicherung aller Daten."),
        ("ru", "Тариф Плюс стоит 900 рублей.", "Он включает пять мест и ежедневное копирование всех ваших данных."),
        ("zh", "高级套餐每月九十元。", "它包含五个账号以及所有数据的每日自动备份服务。"),
        ("hi", "प्लस प्लान की कीमत 900 रुपये है।", "इसमें पाँच खाते और सारे डेटा का रोज़ का बैकअप शामिल है।"),
    ],
)
def test_a_pronoun_is_given_its_subject(code, subject, claim):
    discourse = Discourse([])
    contexts = [
        discourse.follow(piece, language_of(code), asserts=True) for piece in split_claims(f"{subject} {claim}")
    ]
    assert contexts[-1].earlier == subject


def test_the_question_is_found_at_the_end_of_a_long_turn_without_spaces():
    question = Discourse(["本店所有商品均可在收货后七天内退货。" * 40 + "\n拆封后还能退吗？"]).question
    assert question == "拆封后还能退吗？"


@seeded
@given(answers, st.integers(1, 30))
def test_a_count_of_words_limits_the_size_of_any_text(text, count):
    whole = " ".join(text.split())
    assert whole.startswith(first_words(text, count))
    assert whole.endswith(last_words(text, count))
    assert word_count(first_words(text, count)) == min(count, word_count(text))


@seeded
@given(answers)
def test_every_word_lies_in_one_claim_of_limited_size(answer):
    pieces = split_claims(answer)
    assert_every_word_lies_in_one(pieces, answer)
    assert all(size(piece.text) < 2 * LONGEST for piece in pieces)


@seeded
@given(answers, st.sampled_from([1, 2, 3, 7, 50]))
def test_the_claims_are_the_same_however_the_text_arrives(answer, chunk):
    splitter = Splitter()
    pieces = [piece for i in range(0, len(answer), chunk) for piece in splitter.feed(answer[i : i + chunk])]
    assert pieces + splitter.finish() == split_claims(answer)
