"""The units that values are compared in. Our own table, since pint takes longer to load than a check takes."""

from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: float
    """In the dimension's base unit."""
    zero: float = 0.0


_DAY = 86_400
_SIZES: dict[str, dict[str, float]] = {
    "duration": {
        "ms millisecond": 0.001,
        "sec second": 1,
        "min minute": 60,
        "h hr hour": 3600,
        "day": _DAY,
        "wk week": 7 * _DAY,
        "fortnight": 14 * _DAY,
        "mo month": 365.25 / 12 * _DAY,
        "yr year": 365.25 * _DAY,
        "decade": 3652.5 * _DAY,
    },
    "data": {
        "byte": 1,
        "kb kilobyte": 1e3,
        "mb megabyte": 1e6,
        "gb gigabyte gig": 1e9,
        "tb terabyte": 1e12,
        "kib": 2**10,
        "mib": 2**20,
        "gib": 2**30,
        "tib": 2**40,
    },
    "bandwidth": {"kbps": 1e3, "mbps": 1e6, "gbps": 1e9},
    "mass": {
        "mcg µg microgram": 1e-6,
        "mg milligram": 1e-3,
        "g gram": 1,
        "kg kilo kilogram": 1e3,
        "tonne": 1e6,
        "oz ounce": 28.3495,
        "lb pound": 453.592,
    },
    "length": {
        "mm millimeter millimetre": 1e-3,
        "cm centimeter centimetre": 1e-2,
        "m meter metre": 1,
        "km kilometer kilometre": 1e3,
        "inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yd yard": 0.9144,
        "mi mile": 1609.344,
    },
    "volume": {
        "ml milliliter millilitre": 1e-3,
        "l liter litre": 1,
        "tsp teaspoon": 0.004929,
        "tbsp tablespoon": 0.014787,
        "cup": 0.236588,
        "qt quart": 0.946353,
        "gal gallon": 3.78541,
    },
    "speed": {"km/h kph": 1, "mph": 1.609344, "m/s": 3.6},
    "power": {"w watt": 1, "kw kilowatt": 1e3, "mw megawatt": 1e6},
    "energy": {"wh": 1, "kwh": 1e3, "mwh": 1e6},
    "frequency": {"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9},
    "share": {"% percent pct": 0.01},
    "dollars": {"$ usd dollar buck": 1, "¢ cent": 0.01},
    "euros": {"€ eur euro": 1},
    "sterling": {"£ gbp": 1, "pence": 0.01},
    "yen": {"¥ jpy yen": 1},
    "rupees": {"₹ inr rupee": 1},
}

UNITS: dict[str, Unit] = {
    spelling: Unit(dimension, size)
    for dimension, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
    for spelling in ((name, f"{name}s") if len(name) > 1 else (name,))
} | {
    **dict.fromkeys(["°c", "° c", "degrees c", "degrees celsius", "celsius"], Unit("temperature", 1)),
    **dict.fromkeys(["°f", "° f", "degrees f", "degrees fahrenheit", "fahrenheit"], Unit("temperature", 5 / 9, 32)),
    **dict.fromkeys(["fl oz", "fl. oz", "fluid ounce", "fluid ounces"], Unit("volume", 0.0295735)),
    "per cent": Unit("share", 0.01),
    "pounds sterling": Unit("sterling", 1),
}
MONEY = frozenset({"money", "dollars", "euros", "sterling", "yen", "rupees"})
