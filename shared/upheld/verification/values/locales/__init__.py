"""Reads the values of languages other than English. Each is CLDR's data, and a file in `data/` for what that lacks."""

LANGUAGES = frozenset({"ar", "de", "es", "fr", "hi", "it", "ja", "nl", "pl", "pt", "ru", "zh"})
