"""Currencies by their ISO 4217 codes."""

from decimal import Decimal

from upheld.verification.values.units import BY_SYMBOL, MONEY

SIGNS = {"$": "USD", "€": "EUR", "£": "GBP", "¥": "JPY", "₹": "INR"}
_SIGN_OF = {code: sign for sign, code in SIGNS.items()}
_DECIMALS = {
    **dict.fromkeys("BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF".split(), 0),  # noqa: SIM905
    **dict.fromkeys("BHD IQD JOD KWD LYD OMR TND".split(), 3),  # noqa: SIM905
}
CODES = frozenset("USD EUR GBP JPY INR CAD AUD NZD CHF CNY HKD SGD SEK NOK DKK PLN CZK MXN BRL ZAR KRW AED".split())  # noqa: SIM905
"""Those that may be read from a key. Others, such as TRY, ALL and PHP, are words too."""


def dimension_of(currency: str) -> str:
    """The dimension that an amount in this currency has in a sentence."""
    unit = BY_SYMBOL.get(currency.casefold())
    return unit.dimension if unit and unit.dimension in MONEY else "money"


def from_minor_units(amount: Decimal, currency: str) -> Decimal:
    return amount.scaleb(-_DECIMALS.get(currency, 2))


def write_money(amount: Decimal, currency: str) -> str:
    """As on a bill: "$1,250", "-£8.50", "12.99 CHF", or "12.99" where the currency is not known."""
    written_places = -int(amount.normalize().as_tuple().exponent)
    places = max(written_places, _DECIMALS.get(currency, 2)) if written_places > 0 else 0
    minus, figure = "-" if amount < 0 else "", f"{abs(amount):,.{places}f}"
    if currency in _SIGN_OF:
        return f"{minus}{_SIGN_OF[currency]}{figure}"
    return f"{minus}{figure} {currency}".rstrip()
