"""Recognises sentences that only keep a conversation going: questions, requests, offers, plans and lead-ins.

A sentence that is skipped is never checked, so these rules take only what is certain. The model judges the rest.
"""

import re

from upheld.verification.english.smalltalk import REPORTS_A_LOOKUP, is_courtesy_or_refusal
from upheld.verification.english.words import STOPWORDS, vocabulary, words


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.I)


_I_WILL = r"(?:I(?:'ll| will| can|'m going to| am going to| need to|'ll need to| will need to)|let me|let's)"
_I_CANNOT = r"I(?: can't| cannot| can not| couldn't| could not|(?:'m| am| was) (?:unable|not able) to)"
_ADVERB = r"(?:(?:now|first|also|just|then|quickly|certainly|definitely|gladly|please|kindly) )?"
_LOOKING = (
    "check|look|take a look|search|find|verify|review|retrieve|fetch|locate|pull up|read|see|start by|try|help|assist"
)

_QUESTION = _any_of(
    "(?:would|could|can|do|did|are|will|have) you",
    "(?:may|can|could|shall|should) (?:I|we)",
    "is (?:there|that|this|it)|does (?:that|this)",
    "what|which|when|where|who|how|want (?:me|a|to)|anything else",
)
_ASKS_FOR_DETAILS = _any_of(
    rf"(?:please|(?:could|can|would) you) {_ADVERB}(?:provide|share|give me|send me|tell me|specify)",
    rf"I(?:'ll| will|'d| would)? {_ADVERB}need (?:your|the following|a few|some|a bit|more|you to (?:provide|confirm))",
)
_REQUEST = _any_of(
    "(?:(?:please|just|feel free to|don't hesitate to) ){0,2}(?:let me know|tell me|ask me)",
    "(?:please )?feel free to (?:ask|reach out)",
    "please (?:confirm|clarify|hold on|wait|bear with me)|(?:just )?(?:one|a) moment",
)
_PLAN = _any_of(
    rf"{_I_WILL} {_ADVERB}(?:{_LOOKING}|guide|walk you|explain)",
    r"I(?:'m| am|'d be| would be|'ll be| will be) (?:here|happy|glad) to (?:help|assist)",
)
_ABOUT_ITSELF = _any_of(
    r"(?:I'm|I am|as) (?:just |only )?(?:an?|the|your) (?:[\w']+ ){0,3}(?:assistant|chatbot|bot|AI|language model)",
    r"I can (?:only )?(?:answer questions|help|assist)",
    rf"{_I_CANNOT} (?:help with|assist with|browse|(?:give|provide|offer) (?:\w+ ){{1,3}}advice)",
)
_ACTS = (_ASKS_FOR_DETAILS, _REQUEST, _PLAN, _ABOUT_ITSELF)
_SETS_UP = _any_of(
    r"if (?:you|there(?:'s| is| are) any|so|not|anything|needed|necessary|possible)|should you|whenever you",
    r"once (?:I have|you (?:provide|confirm|share))",
    r"(?:in order )?to (?:proceed|continue|begin|start|get started|do (?:that|this|so)|assist|help|verify|check|look)",
    r"before (?:I|we) (?:proceed|continue|begin|start)",
)
_CONSEQUENCE = _any_of("will|ll|can|must")
"""In a condition that runs on without a comma, as in "if you cancel you will pay"."""
_INTERJECTION = _any_of("first|next|now|then|also|otherwise|alternatively|meanwhile|great|perfect|got it|understood")
_ASSENT = _any_of("sure(?: thing)?|of course|certainly|absolutely|okay|ok|all ?right")
_CONTINUES = _any_of("or|such as|like|e\\.g|for example|including")
_CLAUSE_BREAK = re.compile(r"[,;:()—–]| - |\b(?:and|but|so(?: that)?(?= I| we)|as well as)\b", re.I)

_ENTITLEMENT = _any_of(
    r"free(?! to)|complimentary|guarantee\w*|entitled|eligible|qualif\w+|waive\w*|discount\w*|vouchers?|refund\w*",
    r"compensat\w+|reimburs\w+|warranty|bonus|unlimited|lifetime|no (?:extra|additional|charge|cost|fee)",
    r"today(?!\W*\Z)|tomorrow|tonight|overnight|within|instant\w*|immediately|always|never|24/7",
)
_PRESUPPOSES = _any_of(
    r"because|since|although|though|however|while|why|already|still|again|given|(?:now|know|aware|confirm|note) that",
    r"(?<!you )(?:was|were|has|had)|(?:I|we)(?:'ve| have(?! th| your))|been|our|as (?!an? )",
    r"(?<=\w )(?<!know )(?:which|who)",
    r"that (?:is|are|will|costs?|comes?|includes?|I|we)|did you know|(?:the|your|this) \w{3,}(?<!e)ed",
)
_NAME = re.compile(r"(?<=[\w,] )(?!I\b|IDs?\b|AI\b)[A-Z]|[@/`]\w|\w\.\w{2}")
_LAST_DIGITS = re.compile(r"\blast (?:4|four) digits\b", re.I)

_DETAILS = vocabulary(
    """account additional address amount birth booking cabin cancellation card change changes city class code
    confirmation customer date dates departure description destination detail details digits email first flight full
    id identification issue item items last location method model name names new number numbers order origin passenger
    passengers payment phone postcode preference preferences preferred reason reference registered reservation return
    serial time transaction travel type user username verification zip"""
)
_OUTLINE = vocabulary(
    """answer background breakdown brief comparison conclusion description detail details everything following found
    here important information instructions key list next note notes option options overview points quick recap result
    results short side step steps summary"""
)
_FINITE_VERB = _any_of(
    r"is|are|was|were|has|have|had|will|won't|can|can't|cannot|must|should|may|do|does|did|not|no|never|always|only",
    r"costs|takes|lasts|says|states|shows|includes|covers|applies|allows|requires|expires?|gets?",
)
_NOUN_PHRASE = _any_of("your|the|a|an|any|whether|details")
_ORDINAL = re.compile(r"\b(?:option|step) \d\b", re.I)
_APOLOGY = r"(?:sorry|unfortunately|I'm sorry|I'm afraid),? (?:but )?"
_DOUBT = _any_of(rf"(?:{_APOLOGY})?{_I_CANNOT} (?:confirm|verify|say|tell|find (?:\w+ )?(?:mention|information))")
_TURNS_TO_A_FACT = re.compile(
    r"[;:—–]|, |\b(?:but|because|since|although|though|however|as|so|and|which|why|only)\b", re.I
)


def only_converses(statement: str) -> bool:
    """Whether a sentence asks, offers, plans or speaks of the assistant, and has no clause that does anything else.

    The caller must see to it that the sentence has no values.
    """
    if carries_specifics(statement):
        return False
    clauses = [clause for part in _CLAUSE_BREAK.split(statement) if (clause := part.strip(" .!?"))]
    is_question = statement.endswith("?")
    acts = [_is_an_act(clause, is_question=is_question) for clause in clauses]
    if not any(acts):
        return False
    first = acts.index(True)
    leading = all(
        _adds_nothing(clause) or (not is_question and _ASSENT.fullmatch(clause)) for clause in clauses[:first]
    )
    rest = zip(clauses[first:], acts[first:], strict=True)
    return leading and all(is_act or _adds_nothing(clause) or _is_a_detail(clause) for clause, is_act in rest)


def opens_with_assent(statement: str) -> bool:
    """As in "Sure, I can help", which is a yes if a yes or a no was asked for."""
    return _ASSENT.match(statement) is not None


def carries_specifics(statement: str) -> bool:
    """Whether it has a name, a promise or an entitlement, or takes something for granted."""
    return bool(_NAME.search(statement) or _ENTITLEMENT.search(statement) or _PRESUPPOSES.search(statement))


def without_stock_figures(statement: str) -> str:
    """Leave out numbers that state nothing, as in "the last 4 digits" and "Option 2"."""
    return _ORDINAL.sub("option", _LAST_DIGITS.sub("last digits", statement))


def only_introduces(statement: str) -> bool:
    """Whether it is a lead-in or a heading such as "Here are the details:" or "Next steps:"."""
    said = set(words(statement)) - (STOPWORDS - {"here", "no", "not", "yes", "all", "only", "t"})
    allowed = _OUTLINE | _DETAILS if "here" in said else _OUTLINE
    return statement.endswith(":") and bool(said) and said <= allowed


def asks_for_a_list(statement: str) -> bool:
    """Whether the items after it are details that the user should give."""
    asks = _ASKS_FOR_DETAILS.search(statement) is not None
    return asks and statement.endswith(":") and "confirm" not in words(statement)


def names_a_detail(item: str) -> bool:
    """Whether an item of such a list is no more than "Your full name" or "Date of birth"."""
    if carries_specifics(item.capitalize() if item.istitle() else item) or has_a_verb(item) or ": " in item:
        return False
    return bool(_NOUN_PHRASE.match(item)) or _is_a_detail(item)


def has_a_verb(text: str) -> bool:
    """Whether it has one of the commonest verbs or a denial, so that it is a statement and not a title."""
    return _FINITE_VERB.search(text) is not None


def declines_to_confirm(statement: str) -> bool:
    """As in "I can't confirm the $1,400 figure". The caller must see to it that the values are the user's own."""
    doubt = _DOUBT.match(statement)
    if doubt is None or REPORTS_A_LOOKUP.search(statement):
        return False
    return not _TURNS_TO_A_FACT.search(statement, doubt.end())


def _is_an_act(clause: str, *, is_question: bool) -> bool:
    return any(act.match(clause) for act in _ACTS) or (is_question and _QUESTION.match(clause) is not None)


def _adds_nothing(clause: str) -> bool:
    sets_up = _SETS_UP.match(clause) and not _CONSEQUENCE.search(clause)
    return bool(sets_up or _INTERJECTION.fullmatch(clause)) or is_courtesy_or_refusal(clause)


def _is_a_detail(clause: str) -> bool:
    """The rest of a list within a sentence: "your user ID, *the booking number*, *or your email*"."""
    if _CONTINUES.match(clause):
        return not has_a_verb(clause) or _QUESTION.match(clause.removeprefix("or ")) is not None
    content = set(words(clause)) - STOPWORDS
    return bool(content) and content <= _DETAILS and not has_a_verb(clause)
