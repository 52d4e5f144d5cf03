"""The English words that name a time zone by a place."""

import re

_ZONES = {
    "America/New_York": "eastern, east coast, nyc, boston, miami, atlanta, philadelphia, washington dc, ottawa",
    "America/Chicago": "central, dallas, houston, austin, minneapolis, nashville",
    "America/Denver": "mountain, salt lake city, calgary",
    "America/Phoenix": "arizona",
    "America/Los_Angeles": "pacific, west coast, california, san francisco, seattle, san diego, las vegas",
    "America/Sao_Paulo": "são paulo, rio de janeiro",
    "Pacific/Honolulu": "hawaii",
    "Europe/London": "uk, the uk, british, britain, england, scotland, manchester, edinburgh, glasgow",
    "Europe/Dublin": "ireland, irish",
    "Europe/Lisbon": "portugal, porto",
    "Europe/Berlin": """central european, germany, german, munich, frankfurt, hamburg, france, french, lyon, spain,
        barcelona, italy, milan, netherlands, switzerland, geneva, sweden, norway, denmark, poland, austria""",
    "Europe/Athens": "eastern european, greece, finland",
    "Africa/Johannesburg": "south africa, cape town",
    "Africa/Lagos": "nigeria",
    "Africa/Nairobi": "kenya",
    "Asia/Dubai": "uae, the uae, abu dhabi, gulf",
    "Asia/Kolkata": "india, indian, mumbai, delhi, new delhi, bangalore, bengaluru, chennai, hyderabad, pune",
    "Asia/Shanghai": "china, beijing, shenzhen",
    "Asia/Tokyo": "japan, osaka",
    "Asia/Seoul": "korea, south korea",
    "Asia/Manila": "philippines, the philippines",
    "Australia/Sydney": "australian eastern",
    "Pacific/Auckland": "new zealand, wellington",
}
PLACES = {" ".join(place.split()): zone for zone, places in _ZONES.items() for place in places.split(",")}
"""Besides the cities that zones are named for."""
ONLY_BEFORE_TIME = frozenset({"eastern", "central", "mountain", "pacific", "gulf", "german", "french", "irish"})
"""After "in", these begin something else: "in central London"."""

PLACE_AFTER_IN = re.compile(r"\b(?:in|from) (?=(\w+(?: \w+){0,2}))", re.I)
PLACE_BEFORE_TIME = re.compile(r"((?:\w{1,20} ){1,3})time\b", re.I)
KINDS_OF_TIME = frozenset({"local", "standard", "daylight", "summer", "saving"})
WHERE_THE_USER_IS = re.compile(
    r"\b(?:i'?m|i am|we'?re|we are|(?:user|customer|office|team) is|based|located|lives?|calling|writing) (?:in|from)\b"
    r"|\btime ?zone|\btz\b|\b(?:local|my|our) time\b|\bwhat time\b|\btimes? (?:\w+ ){0,3}in\b",
    re.I,
)
ZONE_OF_ALL_TIMES = re.compile(r"\btime(?:stamp)?s (?:\w+ ){0,3}(?:are|is) (?:\w+ ){0,2}?(?:in )?", re.I)
"""Before a zone, as in "All times are given in UTC"."""
ZONE_KEY = re.compile(r"\b(?:time ?zone|tz|zone)$", re.I)
NOT_PLACES = frozenset({"north", "south", "west", "act", "wake", "easter", "midway", "resolute", "victoria", "cayenne"})
"""Names in the IANA database that are more often something else."""


def time_of(place: str) -> str:
    return f"{place.removeprefix('the ')} time"
