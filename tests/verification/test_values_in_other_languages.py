import subprocess
import sys
from datetime import date, time

import pytest
from babel.dates import format_date, format_time
from babel.numbers import format_currency, format_decimal
from babel.units import format_unit
from hypothesis import given, settings
from hypothesis import strategies as st
from unicode_rbnf import RbnfEngine

from upheld.domain.case import Case
from upheld.verification.checks import read_case
from upheld.verification.grounding import unstated
from upheld.verification.values import ENGLISH, find_values, notation_of, restate, same
from upheld.verification.values.locales import LANGUAGES

CODES = sorted(LANGUAGES)
LOCALES = [*CODES, "es_MX", "de_CH", "de_AT", "fr_CA", "pt_PT", "nl_BE", "ar_EG", "ar_SY", "ar_MA", "zh_Hant"]
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)

EQUALS = {
    "de": "1.234,50 €=€1,234.50;1,234.50 $=$1,234.50;CHF 1'234.50=CHF 1234.5;14.30 Uhr=2:30 pm;8 Uhr abends=20:00;"
    "09.10.2026=October 9, 2026;9. Oktober=October 9;72 Stunden=three days;vier Wochen=4 weeks;eine Woche=7 days;"
    "zweihundertfünfzig Euro=€250;2,5 Mio. €=€2.5 million;eine Milliarde=1 billion;halb drei=2:30 pm;"
    "zweieinhalb Stunden=150 minutes;14-tägige=two weeks;3 Werktagen=3 business days;1.234.567 €=€1,234,567;"
    "50 Cent=€0.50;1.500 €=€1,500;1,500 €=€1,500",
    "es": "18 dólares=$18;5 de mayo de 2026=May 5, 2026;un billón=1 trillion;dos mil millones=2 billion;6 p. m.=18:00;"
    "treinta y cinco días hábiles=35 business days;veinte por ciento=20%;15/03=March 15;quince días=two weeks;"
    "tres y media de la tarde=3:30 pm;media hora=30 minutes;una quinta parte=20%;dos tercios=two thirds",
    "fr": "12 500 €=€12,500;14h30=2:30 pm;9 h=9 am;9 h=9 hours;1er mars=March 1;trois jours=three days;10 Go=10 GB;"
    "quatre-vingt-dix jours=90 days;quatorze=14;1 h 30=90 minutes;5 M€=€5 million;demi-heure=30 minutes",
    "pt": "R$ 3,00=BRL 3;cento e vinte reais=R$120;1º de maio=May 1;2 bilhões=2 billion;18h=6 pm",
    "it": "tremila euro=€3,000;mezz'ora=30 minutes;14 aprile=April 14;due giorni=48 hours",
    "nl": "€ 900,-=€900;anderhalf uur=90 minutes;14.30 uur=14:30;tweeëntwintig dagen=22 days",
    "pl": "2 300 zł=PLN 2,300;5 marca 2026 r.=March 5, 2026;dwudziestu czterech godzin=1 day",
    "ru": "2 300 рублей=RUB 2300;трёх рабочих дней=3 business days;двух часов дня=2 pm;2 дня=48 hours;"
    "5 мая 2026 года=May 5, 2026;1,5 млн ₽=RUB 1.5 million;полчаса=30 minutes;23 фунта=£23;22 фунта=10 kg;500 г=0.5 kg",
    "zh": "下午3点半=3:30 pm;九十天=90 days;二十四小时=1 day;2026年3月5日=March 5, 2026;八折=20%;8.5折=15%;"
    "两千五百元=CNY 2,500;一百零五元=¥105;两万五=25,000;百分之二十=20%;一个半小时=90 minutes;39美元=$39",
    "ja": "3万円=JPY 30,000;1億2000万=120 million;５００円=¥500;１，０００円=1,000 yen;令和8年3月5日=March 5, 2026;"
    "午後3時15分=15:15;1時間半=90 minutes;6か月=six months;5営業日=5 business days;3割=30%;2026/3/5=March 5",
    "ar": "أربعة عشر يومًا=14 days;يومين=48 hours;ساعتين=two hours;٧٢ ساعة=3 days;١١ دولارًا=$11;٢٠٪=20%;"
    "ستة آلاف درهم=AED 6,000;٥ تشرين الأول ٢٠٢٦=October 5, 2026;3 مارس=March 3;خمسة وعشرين ريالاً=25 riyals;"
    "١٬٢٣٤٫٥٠=1,234.50;الثالثة مساءً=3 pm",
    "hi": "2,5 लाख=250,000;₹1,00,000=INR 100,000;तीन दिनों=3 days;शाम 5 बजे=5 pm;डेढ़ घंटे=90 minutes;"
    "५ मार्च २०२६=March 5, 2026;दो हज़ार पाँच सौ रुपये=₹2,500;साढ़े तीन लाख=350,000",
}


def values(text, code):
    return find_values(text, notation_of(code[:2]))


def only(text, code):
    found = values(text, code)
    assert len(found) == 1, (code, text, found)
    return found[0]


@pytest.mark.parametrize(
    ("code", "written", "english"),
    [(code, *pair.split("=")) for code, pairs in EQUALS.items() for pair in pairs.split(";")],
)
def test_a_value_equals_its_english_both_ways(code, written, english):
    ours, theirs = only(written, code), only(english, "en")
    assert written[ours.start : ours.end].rstrip(".") == written.rstrip(".")
    assert same(ours, theirs)
    assert same(theirs, ours)


@pytest.mark.parametrize(
    ("code", "written", "english"),
    [
        ("de", "1.234,50 €", "€1,234.05"),
        ("de", "18 Euro", "$18"),
        ("de", "2 Stunden", "2 pm"),
        ("de", "09.10.2026", "September 10, 2026"),
        ("es", "un billón", "1 billion"),
        ("fr", "12 500 €", "€12"),
        ("ru", "трёх дней", "3 weeks"),
        ("zh", "下午3点半", "3:30 am"),
        ("zh", "18元", "$18"),
        ("ja", "500円", "CNY 500"),
        ("ja", "3万円", "¥3"),
        ("ar", "يومين", "2 weeks"),
    ],
)
def test_a_changed_value_differs(code, written, english):
    assert not same(only(written, code), only(english, "en"))


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("es", "Un momento, mil gracias. Es una de las opciones del menú, y un día lo verá."),
        ("it", "Sei pronto? Grazie mille, sono tutti e due in sede."),
        ("de", "Einen schönen Tag! Gib acht, das ist ein einfaches Haus."),
        ("fr", "Un vélo neuf est un bon choix pour tous les deux."),
        ("nl", "Een van de opties is een fiets."),
        ("ru", "Добрый день! Это один из вариантов для всей семьи."),
        ("zh", "一般来说，有一些问题十分重要，千万别忘了周三天气，有一点麻烦。3月再说。"),
        ("ja", "十分な注意が必要です。万が一の場合は一時的に三菱へ一緒に。"),
        ("ar", "هذا أحد الخيارات، ألف شكر لك."),
        ("hi", "एक बात बता दो, दोनों ठीक हैं।"),
    ],
)
def test_articles_and_idioms_are_never_held_against_a_claim(code, text):
    assert [text[value.start : value.end] for value in values(text, code) if not value.doubtful] == []


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("zh", "订单BW-41000已发货，见https://example.com/a了解", ["BW-41000", "https://example.com/a"]),
        ("zh", "2026年3月5日至7日", ["2026年3月5日", "7日"]),
        ("ja", "2026年に9時から21時まで", ["2026", "9時", "21時"]),
        ("es", "entre dos y tres días, el 5 del mes", ["dos", "tres días", "5"]),
        ("de", "um 14:00 am Montag, 1838 in Bautzen", ["14:00", "1838"]),
        ("ar", "بـ50 ريالًا وبيومين", ["50 ريالًا", "يومين"]),
        ("ru", "в 2026 г. до 5 мая.", ["2026", "5 мая"]),
    ],
)
def test_values_are_found_at_their_own_offsets(code, text, expected):
    assert [text[value.start : value.end] for value in values(text, code)] == expected


@pytest.mark.parametrize(
    ("source", "language", "claim", "code", "restated"),
    [
        ("Reply within three days.", "en", "Binnen 72 Stunden.", "de", "Reply within 72 Stunden."),
        ("It costs €1,234.50 now.", "en", "Es kostet 1.234,50 €.", "de", "It costs 1.234,50 € now."),
        ("Open until 5 pm.", "en", "Jusqu'à 18 h.", "fr", "Open until 17:00."),
        ("料金は3万円です。", "ja", "It costs ¥30,000.", "en", "料金は¥30,000です。"),
        ("Due on May 5, 2026.", "en", "El 5 de mayo.", "es", "Due on 5 de mayo (2026)."),
        ("截止3月5日。", "zh", "By March 5, 2026.", "en", "截止3月5日。"),
        ("Vom 3. bis 5. Mai.", "de", "On May 3.", "en", "Vom 3. bis 5. Mai."),
        ("Allow 3 days.", "en", "De 3 a 5 días.", "es", "Allow 3 days."),
        ("Get 20% off.", "en", "打八折。", "zh", "Get 20% off."),
        ("Sous 24 heures.", "fr", "Un jour, peut-être.", "fr", "Sous 24 heures."),
        ("It is -5°C.", "en", "Es sind 5 °C.", "de", "It is -5°C."),
    ],
)
def test_a_premise_takes_the_claims_spelling_only_where_that_is_safe(source, language, claim, code, restated):
    assert restate(source, values(source, language), claim, values(claim, code)) == restated


@pytest.mark.parametrize(
    ("source", "answer"),
    [
        ("The parcel is due on 09/10/2026.", "Das Paket soll am 09/10/2026 bei Ihnen ankommen."),
        ('{"id": 7, "eta": "09.10.2026"}', "Das Paket soll am 9. Oktober bei Ihnen ankommen."),
        ("Call 900 123 456 for help.", "Puede llamar al 900 123 456 para pedir ayuda."),
    ],
)
def test_a_value_that_is_copied_from_another_notation_is_stated(source, answer):
    [check] = read_case(Case.parse({"answer": answer, "sources": [source]}))
    assert check.values
    assert unstated(check.values, check.selections[0]) == []


@seeded
@given(st.sampled_from(LOCALES), st.integers(1, 10**10), st.sampled_from(["EUR", "USD", "INR"]))
def test_money_is_read_back(locale, cents, currency):
    written = format_currency(cents / 100, currency, locale=locale, numbering_system="default")
    assert same(only(written, locale), only(f"{currency} {cents / 100:.2f}", "en")), written


@seeded
@given(st.sampled_from(LOCALES), st.integers(3, 10**9))
def test_a_whole_number_is_read_back(locale, number):
    written = format_decimal(number, locale=locale, numbering_system="default")
    assert same(only(written, locale), only(f"{number:,}", "en")), written


@seeded
@given(st.sampled_from(LOCALES), st.dates(date(1950, 1, 1), date(2099, 1, 1)), st.sampled_from(["long", "medium"]))
def test_a_date_is_read_back(locale, day, length):
    written = format_date(day, length, locale=locale)
    assert same(only(written, locale), only(day.isoformat(), "en")), written


@seeded
@given(st.sampled_from(LOCALES), st.integers(0, 23), st.integers(0, 59))
def test_a_time_is_read_back(locale, hour, minute):
    written = format_time(time(hour, minute), "short", locale=locale)
    assert same(only(written, locale), only(f"{hour:02}:{minute:02}:00", "en")), written


@seeded
@given(st.sampled_from(CODES), st.integers(2, 999), st.sampled_from(["minute", "hour", "day", "week", "month", "year"]))
def test_a_period_is_read_back(code, count, unit):
    written = format_unit(count, f"duration-{unit}", "long", locale=code)
    assert same(only(written, code), only(f"{count} {unit}s", "en")), written


@seeded
@given(st.sampled_from(CODES), st.integers(3, 999) | st.integers(1000, 999_999))
def test_a_number_in_words_is_read_back(code, number):
    written = RbnfEngine.for_language(code).format_number(number, ruleset_names=["spellout-numbering"]).text
    assert only(f"{written} €", code).amount == number, written


@seeded
@given(st.sampled_from(CODES), st.data())
def test_any_text_gives_values_in_order_that_restate_leaves_alone(code, data):
    pieces = [*" ".join([EQUALS[code], "0 0,000 1.000 -"]).replace("=", " ").replace(";", " ").split(), *" ,.:/-İß"]
    text = "".join(data.draw(st.lists(st.sampled_from(pieces) | st.just(" ") | st.text(max_size=2), max_size=12)))
    found = values(text, code)
    edges = [edge for value in found for edge in (value.start, value.end)]
    assert edges == sorted(edges)
    assert all(0 <= value.start < value.end <= len(text) and same(value, value) for value in found)
    assert restate(text, [value for value in found if not value.zone], "", []) == text


def test_a_language_without_data_reads_as_english():
    assert notation_of("tr") is notation_of("en") is ENGLISH


def test_english_loads_no_locale_data():
    script = """
import sys
from upheld.domain.case import Case
from upheld.verification.checks import read_case
read_case(Case.parse({"answer": "It is $75 in total, due on May 5.", "sources": ["The train is $47, the ferry $28."]}))
print(sorted({"babel", "unicode_rbnf"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"


@pytest.mark.parametrize(
    ("code", "thousands", "units"),
    [
        ("de", "1.500 €", "1,50 €"),
        ("es", "$25.000", "$25"),
        ("it", "1.250 euro", "1,25 euro"),
        ("fr", "2,000 kg", "2 kg"),
    ],
)
def test_round_thousands_never_pass_for_a_thousandth_of_themselves(code, thousands, units):
    assert not same(only(thousands, code), only(units, code))
    assert not same(only(units, code), only(thousands, code))
