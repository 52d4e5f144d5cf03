"""Write overviews of local business records in the slot markup.

A slot is `<<faithful~~=also faithful~~!contradicted~~?unsupported>>`. Every sentence is about the record's fields; the
reviews are read only to leave out topics that they mention, since a review could make a faulty option true.
"""

import random
import re
from typing import Any, NamedTuple

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
SUBJECTS = ("It", "The business", "The establishment", "This place", "The venue")
CITIES = ("Santa Barbara", "Goleta", "Carpinteria", "Montecito", "Ventura", "Santa Maria", "Santa Monica")
CATEGORIES = ("Thai", "Sushi", "Barbecue", "Vegan", "Greek", "Pizza", "Seafood", "Catering", "Korean", "Tapas")
PARKING = ("street", "lot", "garage", "valet", "validated")
MOODS = ("casual", "classy", "trendy", "romantic", "intimate", "upscale", "hipster", "touristy", "divey")
MOOD_WORDS = r"atmosph|ambi[ae]n|vibe|decor|co[sz]y|laid.back|relax|fancy|elegant|\bdive|\bhip\b|tourist|romanc"

Span = tuple[int, int]  # Opening and closing time, in minutes after midnight.


class Amenity(NamedTuple):
    """A yes-or-no field: where it is stored, how a review would mention it, and how an overview words it."""

    path: tuple[str, ...]
    pattern: str
    nouns: tuple[str, ...]
    claims: tuple[tuple[str, str], ...] = ()  # Affirmed and denied predicates.


AMENITIES = (
    Amenity(
        ("RestaurantsReservations",),
        r"reserv|\bbook",
        ("reservations", "table reservations"),
        (("takes reservations", "does not take reservations"), ("accepts reservations", "is walk-in only")),
    ),
    Amenity(
        ("OutdoorSeating",),
        r"outdoor|outside|patio|terrace|deck|courtyard|garden|sidewalk|fresco|roof",
        ("outdoor seating", "outdoor seating", "outdoor dining"),
        (("has outdoor seating", "has no outdoor seating"), ("lets guests sit outside", "has no seating outside")),
    ),
    Amenity(
        ("WiFi",),
        r"wi.?fi|internet",
        ("WiFi", "Wi-Fi", "WiFi access"),
        (("provides WiFi", "does not provide WiFi"), ("has Wi-Fi for customers", "lacks Wi-Fi")),
    ),
    Amenity(
        ("RestaurantsTakeOut",),
        r"take.?(out|away)|\bto.?go\b|pick(ed)?.?up|carry.?out|deliver",
        ("takeout", "take-out service", "takeout options"),
        (("offers takeout", "does not offer takeout"), ("takes to-go orders", "does not do to-go orders")),
    ),
    Amenity(
        ("RestaurantsGoodForGroups",),
        r"group|party|parties",
        ("group-friendly dining", "a setting suited to groups"),
        (("is good for groups", "is not considered good for groups"), ("is suitable for groups", "is not for groups")),
    ),
    Amenity(("Music", "live"), r"music|\bband|\bsing|jazz|guitar|\bdj\b", ("live music",)),
    Amenity(("BusinessParking", "valet"), r"park|valet", ("valet parking",)),
    Amenity(("BusinessParking", "street"), r"park", ("street parking",)),
    Amenity(("BusinessParking", "lot"), r"park", ("lot parking", "a parking lot")),
    Amenity(("BusinessParking", "garage"), r"park|garage", ("garage parking",)),
)


def _slot(faithful: str, *others: str) -> str:
    """Build a slot from its faithful option and the other options, each with its label prefix."""
    kept = [other for other in dict.fromkeys(others) if other[1:] != faithful]
    return "<<" + "~~".join([faithful, *kept]) + ">>" if kept else faithful


def _join(items: list[str], word: str = "and") -> str:
    return f" {word} ".join(items) if len(items) < 3 else f"{', '.join(items[:-1])}, {word} {items[-1]}"


def _flag(record: dict[str, Any], *path: str) -> bool | None:
    """Return an attribute as true or false, or None where it is null or absent."""
    value: Any = record.get("attributes")
    for key in path:
        if value is False:  # A nested attribute that is false as a whole denies each of its keys.
            return False
        value = value.get(key) if isinstance(value, dict) else None
    if isinstance(value, str):
        return {"no": False, "free": True, "paid": True}.get(value)
    return value if isinstance(value, bool) else None


def _mentioned(record: dict[str, Any], pattern: str) -> bool:
    texts = [record["name"], record.get("categories") or "", *(r["review_text"] for r in record["review_info"])]
    return re.search(pattern, " ".join(texts), re.IGNORECASE) is not None


def _identity(record: dict[str, Any], rng: random.Random) -> str:
    name = record["name"]
    cities = [city for city in CITIES if city != record["city"] and not _mentioned(record, city)] or ["Fresno"]
    place = _slot(record["city"], "!" + rng.choice(cities))
    place += rng.choice(("", f", {record['state']}", ", California" if record["state"] == "CA" else ""))
    where = f"in {place}"
    if (address := re.fullmatch(r"(\d+) (.+)", record.get("address") or "")) and rng.random() < 0.7:
        number = _slot(address[1], f"!{int(address[1]) + rng.choice((2, 10, 31, 100, 400))}")
        where = f"at {number} {address[2]}{rng.choice((' in', ','))} {place}"
    listed = [item.strip() for item in (record.get("categories") or "").split(",") if item.strip()]
    kind = "restaurant" if "Restaurants" in listed and rng.random() < 0.6 else rng.choice(("business", "local spot"))
    forms = [f"{name} is a {kind} located {where}.", f"{name} can be found {where}."]
    if listed:
        shown = rng.sample(listed, min(len(listed), rng.randint(2, 4)))
        absent = [item for item in CATEGORIES if not _mentioned(record, item[:4])]
        at = rng.randrange(len(shown))
        shown[at] = _slot(shown[at], *(f"?{item}" for item in rng.sample(absent, min(1, len(absent)))))
        names = _join(shown)
        forms += [
            f"{name} is a {kind} {where}, listed under {names}.",
            f"Located {where}, {name} is a {kind} whose categories include {names}.",
            f"{name}, situated {where}, is categorized under {names}.",
            f"Based on the provided data, {name} is a {kind} {where} that falls under {names}.",
        ]
    return rng.choice(forms)


def _clock(minutes: int, style: int) -> str:
    hour, minute = divmod(minutes % 1440, 60)
    if style == 0:
        return f"{hour}:{minute:02}"
    if style == 1 and minute == 0 and hour % 12 == 0:
        return "noon" if hour else "midnight"
    digits = f"{hour % 12 or 12}" + (f":{minute:02}" if minute or style > 2 else "")
    return digits + (("am", "pm") if style == 2 else (" AM", " PM"))[hour >= 12]


def _days(days: list[int], rng: random.Random) -> str:
    """Name a sorted set of days as an adverbial, such as "on weekends" or "from Tuesday to Friday"."""
    if len(days) == 7:
        return rng.choice(("seven days a week", "daily", "every day", "from Monday to Sunday"))
    if rng.random() < 0.5 and days in ([0, 1, 2, 3, 4], [5, 6]):
        return "on weekends" if days[0] else "on weekdays"
    starts = [day for day in days if (day - 1) % 7 not in days]
    if len(starts) == 1 and len(days) > 2:
        first, last = DAYS[starts[0]], DAYS[(starts[0] + len(days) - 1) % 7]
        return rng.choice((f"from {first} to {last}", f"{first} through {last}"))
    plural = rng.choice(("", "s"))
    return "on " + _join([DAYS[day] + plural for day in days])


def _week(record: dict[str, Any]) -> dict[int, Span]:
    week = {}
    for day, text in (record.get("hours") or {}).items():
        start_hour, start_minute, end_hour, end_minute = map(int, re.split("[-:]", text))
        week[DAYS.index(day)] = (start_hour * 60 + start_minute, end_hour * 60 + end_minute)
    return dict(sorted(week.items()))


def _hours(record: dict[str, Any], rng: random.Random) -> list[str]:
    week = _week(record)
    if not week:
        missing = rng.choice(("not listed", "not provided in the data", "not specified"))
        invented = f"?{rng.randint(7, 11)} AM to {rng.randint(3, 10)} PM {rng.choice(('daily', 'on weekdays'))}"
        return [f"Its {rng.choice(('opening hours', 'hours of operation'))} are {_slot(missing, invented)}."]
    groups: dict[Span, list[int]] = {}
    for day, span in week.items():
        if span[0] != span[1]:  # "0:0-0:0" can mean either closed or always open, so it is never described.
            groups.setdefault(span, []).append(day)
    if not groups:
        return []
    style, subject = rng.randrange(5), rng.choice(SUBJECTS)
    known = sorted(day for days in groups.values() for day in days)
    closed = [day for day in range(7) if day not in week]
    verb = rng.choice(("is open", "operates", "opens its doors", "welcomes customers"))
    sentences = [f"{subject} {verb} {_schedule(groups, known, closed, style, rng)}."]
    if 0 < len(closed) < 3 and rng.random() < 0.5:
        lead = rng.choice(("It is closed", "No hours are listed", "The business does not open"))
        sentences.append(f"{lead} {_slot(_days(closed, rng), '!' + _days([rng.choice(known)], rng))}.")
    return sentences


def _schedule(
    groups: dict[Span, list[int]], known: list[int], closed: list[int], style: int, rng: random.Random
) -> str:
    """Say when it is open. `groups` has the days that share each span of hours."""
    ranked = sorted(groups.items(), key=lambda group: -len(group[1]))
    if len(groups) > 1 and rng.random() < 0.3:
        varying = rng.choice(("with hours that vary by day", "with varying hours", "though the times vary"))
        uniform = f"!from {' to '.join(_clock(end, style) for end in ranked[0][0])} each day"
        return f"{_open_days(known, known, closed, rng)}, {_slot(varying, uniform)}"
    time_first = rng.random() < 0.5
    parts = [
        f"from {_times(span, list(groups), style, rng)} {_open_days(days, known, closed, rng)}"
        if time_first
        else f"{_open_days(days, known, closed, rng)} from {_times(span, list(groups), style, rng)}"
        for span, days in ranked[:3]
    ]
    return _join(parts)


def _times(span: Span, spans: list[Span], style: int, rng: random.Random) -> str:
    """Write a span with a slot at one end, whose wrong time is another day's if there is one."""
    ends = [_clock(end, style) for end in span]
    at = rng.randrange(2)
    wrong = [other[at] for other in spans if other[at] != span[at]] or [span[at] + rng.choice((-60, 30, 60, 120))]
    ends[at] = _slot(ends[at], "!" + _clock(rng.choice(wrong), style))
    return " to ".join(ends)


def _open_days(days: list[int], known: list[int], closed: list[int], rng: random.Random) -> str:
    """Write days as a slot, whose wrong options add a neighbouring day or name all the open ones."""
    wider = [sorted({*days, day}) for day in known + closed if day not in days]
    wider = [option for option in wider if sum((day - 1) % 7 not in option for day in option) < 2]
    wrong = rng.sample(wider, min(1, len(wider)))
    if days != known:
        wrong.append(known)
    if len(days) == 7:
        return _slot(_days(days, rng), "!" + rng.choice(("six days a week", "on weekdays only")))
    return _slot(_days(days, rng), *("!" + _days(option, rng) for option in wrong))


def _rating(record: dict[str, Any], rng: random.Random) -> str:
    stars = record["business_stars"]
    others = [review["review_stars"] for review in record["review_info"]] + [stars - 0.5, stars + 0.5]
    spec = rng.choice(("g", ".1f"))
    value = _slot(format(stars, spec), "!" + format(rng.choice([n for n in others if n != stars and n <= 5]), spec))
    predicate = rng.choice(
        (
            f"has a rating of {value} stars",
            f"holds an overall rating of {value} out of 5",
            f"has earned a {value}-star rating",
            f"is rated {value} stars overall",
            f"has a business rating of {value} stars",
        )
    )
    return f"{rng.choice((*SUBJECTS, record['name']))} {predicate}."


def _claim(amenity: Amenity, value: bool | None, rng: random.Random) -> str:
    """Write one sentence about one amenity."""
    noun, subject = rng.choice(amenity.nouns), rng.choice(SUBJECTS)
    if value is None:
        if rng.random() < 0.5:
            unknown = rng.choice(("no information about", "no mention of", "no data on"))
            return f"There is {_slot(f'{unknown} {noun}', f'?no option for {noun}', f'?also the option of {noun}')}."
        unknown = rng.choice(("The data does not say whether it offers", "It is not specified whether it has"))
        return f"{_slot(unknown, f'?{subject} offers', f'?{subject} does not have')} {noun}."
    yes, no = rng.choice((*amenity.claims, (f"offers {noun}", f"does not offer {noun}")))
    return f"{subject} {_slot(yes, '!' + no) if value else _slot(no, '!' + yes)}."


def _amenities(record: dict[str, Any], rng: random.Random) -> list[str]:
    pools: dict[bool | None, list[Amenity]] = {True: [], False: [], None: []}
    for amenity in rng.sample(AMENITIES, len(AMENITIES)):
        if not _mentioned(record, amenity.pattern):
            pools[_flag(record, *amenity.path)].append(amenity)

    def listing(value: bool, word: str) -> str:
        """Use up some amenities with this value; a faulty option swaps one of them or adds another."""
        count = min(len(pools[value]), rng.randint(1, 4 if value else 3))
        nouns = [rng.choice(pools[value].pop().nouns) for _ in range(count)]
        faults = [
            label + rng.choice(rng.choice(pool).nouns)
            for label, pool in (("!", pools[not value]), ("?", pools[None]))
            if pool
        ]
        if len(nouns) == 3 and faults and rng.random() < 0.5:
            return f"{nouns[0]}, {_slot('', *(fault + ', ' for fault in faults))}{nouns[1]}, {word} {nouns[2]}"
        at = rng.randrange(count)
        nouns[at] = _slot(nouns[at], *faults)
        return _join(nouns, word)

    sentences = []
    if pools[True]:
        lead = rng.choice(
            (
                f"{rng.choice(SUBJECTS)} {rng.choice(('offers', 'provides', 'also offers', 'features'))}",
                rng.choice(("Amenities include", "Customers can take advantage of", "In terms of amenities, it has")),
            )
        )
        text = f"{lead} {listing(True, 'and')}"
        if pools[False] and rng.random() < 0.5:
            link = rng.choice((", but not", ", but it does not offer", ", although it lacks", "; it does not have"))
            text += f"{link} {listing(False, 'or')}"
        sentences.append(text + ".")
    if pools[False] and rng.random() < 0.6:
        lead = rng.choice(("It does not offer", "However, it does not provide", "The business does not have"))
        sentences.append(f"{lead} {listing(False, 'or')}.")
    rest = [(amenity, value) for value, pool in pools.items() for amenity in pool if amenity.claims or value is None]
    sentences += [_claim(amenity, value, rng) for amenity, value in rng.sample(rest, min(2, len(rest)))]
    return sentences


def _kinds(record: dict[str, Any], field: str, keys: tuple[str, ...], rng: random.Random) -> str | None:
    """List the true keys of a nested attribute, with a false and a null key as faults; None if no key is true."""
    true = [key for key in keys if _flag(record, field, key)]
    if not true:
        return None
    faults = []
    for label, value in (("!", False), ("?", None)):
        if pool := [key for key in keys if _flag(record, field, key) is value and not _mentioned(record, key)]:
            faults.append(label + rng.choice(pool))
    if len(true) == 1 and rng.random() < 0.5:
        return _slot(true[0], *(f"{fault[0]}{true[0]} and {fault[1:]}" for fault in faults))
    return _join([*true[:-1], _slot(true[-1], *faults)])


def _setting(record: dict[str, Any], rng: random.Random) -> list[str]:
    sentences = []
    if not _mentioned(record, "park|valet|garage"):
        if kinds := _kinds(record, "BusinessParking", PARKING, rng):
            sentences.append(rng.choice((f"There is {kinds} parking available.", f"Visitors can use {kinds} parking.")))
        elif (record.get("attributes") or {}).get("BusinessParking") is None:
            sentences.append("Parking is <<not specified~~=not described~~?not available~~?available on site>>.")
    if not _mentioned(record, MOOD_WORDS):
        if kinds := _kinds(record, "Ambience", MOODS, rng):
            lead = rng.choice(("The ambience is", "The atmosphere is described as", "Its vibe is", "The setting is"))
            sentences.append(f"{lead} {kinds}.")
        elif (record.get("attributes") or {}).get("Ambience") is None and not _mentioned(record, "|".join(MOODS)):
            sentences.append(f"The ambience is {_slot('not specified', '?' + rng.choice(MOODS))}.")
    return sentences


def overview(record: dict[str, Any], rng: random.Random) -> str:
    """Return an overview of the record's fields in the slot markup: four to seven sentences, if it has the facts."""
    hours = _hours(record, rng)
    rating = [_rating(record, rng)] if record.get("business_stars") else []
    details = _amenities(record, rng) + _setting(record, rng)
    parking = [sentence for sentence in details if "parking" in sentence.lower()]
    if len(parking) > 1:  # Keep the list of amenities and at most one more sentence on parking.
        details = [sentence for sentence in details if sentence not in parking[1:-1]]
    count = min(len(details), max(1, rng.randint(5, 7) - 1 - len(hours) - len(rating)))
    blocks = [hours, rating, [details[at] for at in sorted(rng.sample(range(len(details)), count))]]
    rng.shuffle(blocks)
    return " ".join([_identity(record, rng), *(sentence for block in blocks for sentence in block)])
