"""The words that tell a citation from a figure in brackets."""

import re

SOURCE_NOUN = r"(?:source|passage|document|doc|context|reference|ref|chunk)s?"
BEFORE_A_FIGURE = re.compile(r"(?:[$€£¥₹#] ?|\b(?:costs|takes|lasts|is|was|up to|at least|at most|than) )\Z", re.I)
_TIME = r"(?:(?:business|working|calendar) )?(?:seconds|(?:minute|hour|day|night|week|month|year)s?)"
_MEASURE = r"percent|per cent|dollars|euros|pounds|cents|miles|kg|km|cm|mm|[KMGT]B|USD|EUR|GBP|[ap]m"
AFTER_A_FIGURE = re.compile(rf" ?%|[ -](?:{_TIME}|{_MEASURE})\b")
