import pytest

from upheld.domain.case import Case
from upheld.verification.checks import Check, read_case

FARES = "The train costs €47.50. The ferry costs €28. A room is €1,200 a month. Tax is 8%."
TARIFE = "Die Zugfahrt kostet 47,50 €. Die Fähre kostet 28 €. Ein Zimmer kostet 1.200 € im Monat."
RETURNS = "Items can be returned within 30 days of delivery. Your order was delivered on March 3, 2031."


def findings(answer, *sources, question=None):
    case = Case.parse({"answer": answer, "sources": list(sources), "question": question})
    return [item for item in read_case(case) if isinstance(item, Check)][-1].findings


def working(answer, *sources, question=None):
    return [finding.working for finding in findings(answer, *sources, question=question) if finding.holds]


@pytest.mark.parametrize(
    "answer",
    [
        "Für den Zug und die Fähre zahlen Sie insgesamt 75,50 €.",
        "El tren y el ferri le cuestan 75,50 € en total.",
        "Le train et le ferry vous coûtent 75,50 € au total.",
        "O comboio e o barco ficam em 75,50 € no total.",
        "Il treno e il traghetto costano in tutto 75,50 €.",
        "De trein en de veerboot kosten samen € 75,50.",
        "Pociąg i prom kosztują łącznie 75,50 €.",
        "Поезд и паром вместе обойдутся в 75,50 €.",
        "火车和渡轮一共是75.50欧元。",
        "電車とフェリーで合計75.50ユーロになります。",
        "تبلغ التكلفة الإجمالية للقطار والعبارة ٧٥٫٥٠ يورو.",
        "ट्रेन और फ़ेरी का कुल किराया 75.50 यूरो है।",
    ],
)
def test_a_total_is_explained_in_every_language_and_a_wrong_one_is_not(answer):
    assert working(answer, FARES) in (["47.50 + 28 = 75.50"], ["28 + 47.50 = 75.50"])
    assert working(answer.replace("75", "81").replace("٧٥", "٨١"), FARES) == []


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Die Fähre ist um 19,50 € günstiger als der Zug.", "47.50 - 28 = 19.50"),
        ("Für 3 Monate kostet das Zimmer 3.600 €.", "1,200 × 3 = 3,600"),
        ("Das sind dann 2 × 47,50 € = 95 € für Sie.", "2 × 47.50 = 95"),
        ("Das sind dann 1.200 € : 4 = 300 € für jeden.", "1,200 / 4 = 300"),
        ("Das sind dann 47,50 € minus 28 € = 19,50 € für Sie.", "47.50 - 28 = 19.50"),
        ("合計は47.50ユーロ＋28ユーロ＝75.50ユーロです。", "47.50 + 28 = 75.50"),
    ],
)
def test_working_is_read_in_the_claims_own_notation(answer, expected):
    assert working(answer, TARIFE, question="Was kostet das für 3 Monate?")[:1] == [expected]


def test_wrong_working_is_refuted_with_the_true_result():
    [found] = findings("Das sind dann 47,50 € + 28 € = 77,50 € für Sie.", TARIFE)
    assert found.holds is False
    assert found.sentence.endswith("75,50 €.")


@pytest.mark.parametrize(
    "answer",
    [
        "Das sind dann 1.200 € : 4 + 28 € = 328 € für jeden.",
        "Vous payez donc 47,50 € moins 28 € + 28 € = 47,50 € pour le trajet.",
        "Sie zahlen die Hälfte von 28 € + 47,50 € = 37,75 € für die Fahrt.",
    ],
)
def test_working_that_words_or_a_colon_may_change_is_not_refuted(answer):
    assert all(finding.holds is not False for finding in findings(answer, TARIFE))


@pytest.mark.parametrize(
    ("answer", "source"),
    [
        ("Sie können den Artikel bis zum 2. April 2031 zurückgeben.", RETURNS),
        ("Puede devolver el artículo hasta el 2 de abril.", RETURNS),
        ("您可以在2031年4月2日之前退货。", RETURNS),
        (
            "Vous pouvez le retourner jusqu'au 2 avril.",
            "Les retours sont acceptés 30 jours après la livraison. Votre colis a été livré le 3 mars 2031.",
        ),
        (
            "You can return it until April 2.",
            "Возврат возможен в течение 30 дней после доставки. Ваш заказ был доставлен 3 марта 2031 года.",
        ),
    ],
)
def test_a_date_plus_a_period_is_explained(answer, source):
    [found] = working(answer, source)
    assert found.startswith("2031-03-03 + 30")
    assert found.endswith("= 2031-04-02")


def test_a_period_before_an_event_is_counted_backwards():
    source = "Eine Stornierung ist bis 3 Tage vor der Anreise kostenlos. Ihre Anreise ist am 10. Mai 2031."
    assert working("Sie können bis zum 7. Mai kostenlos stornieren.", source) == ["2031-05-10 − 3 Tage = 2031-05-07"]
    assert working("Sie können bis zum 13. Mai kostenlos stornieren.", source) == []


def test_a_length_is_counted_from_today():
    source = "Hoy es lunes, 10 de marzo de 2031. El pedido se entregó el 3 de marzo de 2031."
    assert working("Su pedido se entregó hace 7 días.", source) == ["2031-03-03 to 2031-03-10 = 7 days"]


def test_a_wrong_weekday_is_shown_to_the_model_and_not_refuted():
    [found] = findings("Ihre Bestellung wurde am Dienstag, dem 3. März 2031 geliefert.", RETURNS)
    assert (found.holds, found.working) == (None, "2031-03-03 = Monday")


def test_the_users_figure_is_held_against_a_limit():
    source = "Puede devolver los artículos en un plazo de 30 días."
    [found] = findings(
        "No, ya no es posible devolverlo.", source, question="Lo compré hace 45 días, ¿puedo devolverlo?"
    )
    assert found.sentence == "45 días is not within 30 días."
