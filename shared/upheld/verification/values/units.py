"""The units that values are compared in. Our own table, since pint takes longer to load than a check takes."""

from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: float
    """In the dimension's base unit."""
    zero: float = 0.0


DAY = 86_400
_SIZES: dict[str, dict[str, float]] = {
    "duration": {
        "ms": 0.001,
        "sec": 1,
        "min": 60,
        "h": 3600,
        "day": DAY,
        "night": DAY,
        "wk": 7 * DAY,
        "fortnight": 14 * DAY,
        "mo": 365.25 / 12 * DAY,
        "yr": 365.25 * DAY,
        "decade": 3652.5 * DAY,
    },
    "data": {
        "byte": 1,
        "kb": 1e3,
        "mb": 1e6,
        "gb": 1e9,
        "tb": 1e12,
        "kib": 2**10,
        "mib": 2**20,
        "gib": 2**30,
        "tib": 2**40,
    },
    "bandwidth": {"kbps": 1e3, "mbps": 1e6, "gbps": 1e9},
    "mass": {"mcg": 1e-6, "mg": 1e-3, "g": 1, "kg": 1e3, "tonne": 1e6, "oz": 28.3495, "lb": 453.592},
    "length": {"mm": 1e-3, "cm": 1e-2, "m": 1, "km": 1e3, "inch": 0.0254, "ft": 0.3048, "yd": 0.9144, "mi": 1609.344},
    "volume": {
        "ml": 1e-3,
        "l": 1,
        "tsp": 0.004929,
        "tbsp": 0.014787,
        "fl oz": 0.0295735,
        "cup": 0.236588,
        "qt": 0.946353,
        "gal": 3.78541,
    },
    "speed": {"km/h": 1, "mph": 1.609344, "m/s": 3.6},
    "power": {"w": 1, "kw": 1e3, "mw": 1e6},
    "energy": {"wh": 1, "kwh": 1e3, "mwh": 1e6},
    "frequency": {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "share": {"%": 0.01},
}
_CODES = {
    # Currencies that are written with one sign share a dimension, so that "$50" can be 50 CAD.
    **dict.fromkeys(["usd", "cad", "aud", "nzd", "hkd", "sgd", "twd", "mxn"], "dollars"),
    **dict.fromkeys(["jpy", "cny"], "yen"),
    **dict.fromkeys(["sek", "nok", "dkk"], "crowns"),
    "eur": "euros",
    "gbp": "sterling",
    "inr": "rupees",
    **{code: code for code in "aed brl chf czk huf idr ils krw myr ngn pln rub sar thb try uah vnd zar".split()},  # noqa: SIM905
}
_SHARED_SIGNS = {"$": "dollars", "¥": "yen", "kr": "crowns"}

CURRENCY_CODES = frozenset(_CODES)
CURRENCY_SIGNS = {sign: sign for sign in _SHARED_SIGNS} | {
    "us$": "usd",
    "c$": "cad",
    "ca$": "cad",
    "a$": "aud",
    "au$": "aud",
    "nz$": "nzd",
    "hk$": "hkd",
    "s$": "sgd",
    "nt$": "twd",
    "mx$": "mxn",
    "r$": "brl",
    "€": "eur",
    "£": "gbp",
    "₹": "inr",
    "rs": "inr",
    "rs.": "inr",
    "rmb": "cny",
    "₩": "krw",
    "₽": "rub",
    "₺": "try",
    "₪": "ils",
    "₫": "vnd",
    "฿": "thb",
    "₦": "ngn",
    "₴": "uah",
    "zł": "pln",
    "kč": "czk",
}
"""The symbol of each sign's currency."""
MONEY = frozenset({"money", *_CODES.values()})

BY_SYMBOL: dict[str, Unit] = {
    **{symbol: Unit(dimension, size) for dimension, sizes in _SIZES.items() for symbol, size in sizes.items()},
    **{symbol: Unit(dimension, 1) for symbol, dimension in (_CODES | _SHARED_SIGNS).items()},
    "¢": Unit("dollars", 0.01),
    "cent": Unit("money", 0.01),
    "pence": Unit("sterling", 0.01),
    "°c": Unit("temperature", 1),
    "°f": Unit("temperature", 5 / 9, 32),
}
SYMBOLS = {symbol: symbol for symbol in BY_SYMBOL} | CURRENCY_SIGNS | {"μg": "mcg", "° c": "°c", "° f": "°f"}
"""The spellings that need no language, in lower case, and the symbol of each."""
