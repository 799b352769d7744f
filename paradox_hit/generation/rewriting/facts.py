"""Find what a rewrite must give back exactly, and hide it from the translator behind placeholders."""

from collections.abc import Iterable, Iterator, Sequence

import regex

from modeling_hit.words import LINK_PATTERN

Span = tuple[int, int]

MOST_PLACEHOLDERS = 8  # of each kind, in one sentence
# <n0> stands for a bare number, which takes other words around it than a name does. <x0> is anything else.
PLACEHOLDER = regex.compile(r"<[nx]\d>")

_START, _END = r"(?<![\p{L}\p{M}\d_])", r"(?![\p{L}\p{M}\d_])"
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY, _YEAR = r"\d{1,2}(?:st|nd|rd|th)?", r"(?:,? (?:19|20)\d\d)?"
_CODE = r"[A-Za-z\d]{1,64}+"
_JOINED = rf"{_CODE}(?:[-._+]{{1,2}}{_CODE}){{0,8}}"
_FILE_TYPE = "(?:pdf|jpe?g|png|gif|csv|docx?|xlsx?|pptx?|txt|zip|apk|exe|json|xml|html?|mp[34])"
_FACTS = [
    regex.compile(pattern)
    for pattern in (
        rf"(?:{LINK_PATTERN})(?:(?<![.,!?;:)।])|(?<=\([^\s()]{{0,200}}\)))",  # its own bracket stays
        rf"{_START}{_JOINED}@{_JOINED}",  # an address without a dot, such as a UPI id
        r"[@#][\p{L}\p{M}\d_]+",
        r"\{\{[^{}\n]{0,80}\}\}|\$?\{[^{}\n]{0,80}\}|\[[^\[\]\n]{1,80}\](?:\([^()\n]{1,200}\))?|</?\w[^<>\n]{0,200}>|`[^`\n]{1,80}`",
        rf"%(?:\(\w{{1,40}}\)|\d\$)?[sd]{_END}|\$[A-Za-z_]\w*",
        r"%{1,2}[A-Za-z_]\w{0,40}%{1,2}|\*\|\w{1,40}\|\*|__\w{1,40}__",
        rf"(?i){_START}(?:{_DAY} (?:of )?{_MONTH}{_YEAR}|{_MONTH} {_DAY}{_YEAR}){_END}",
        rf"(?i){_START}(?:mon|tues|wednes|thurs|fri|satur|sun)day{_END}",
        rf"(?i){_START}\d{{1,2}}(?: ?[:.] ?\d\d)? ?(?:[ap]\.m\.|[ap]m{_END})",
        rf"{_START}\d{{1,2}} : \d\d{_END}",
        rf"(?i)(?:{_START}(?:rs\.?|inr|usd) ?|\p{{Sc}} ?|(?<!\S)[+-])\d+(?:[.,]\d+)*(?:/-)?",
        rf"(?<![A-Za-z\d])(?=(?:[A-Za-z]{{1,64}}+[-/_]?){{0,4}}\d){_CODE}(?:(?:[-/_]|(?<=\d)[.,:](?=\d)){_CODE})*+%?",
        rf"{_START}(?:[A-Z]\.){{2,8}}",
        r"(?<=\d) (?=\d{3})",  # a phone or card number in groups
        rf"{_START}{_CODE}(?:_{_CODE})++",
        rf"(?i){_START}{_JOINED}\.{_FILE_TYPE}{_END}",
        rf"{_START}[A-Z]{{2,8}}(?:[-/]{_CODE}){{2,8}}",  # an id without a digit
        r"[\p{Extended_Pictographic}\p{Regional_Indicator}][\p{Emoji_Modifier}\ufe0f\u200d]*",
        r"(?:(?![\p{Latin}\p{Devanagari}])\p{L}\p{M}*)+",  # another script
    )
]
_HINDI_DATE = regex.compile(
    r"\d{1,2} (?:जनवरी|फ़?रवरी|फ़रवरी|मार्च|अप्रैल|मई|जून|जुलाई|अगस्त|सित(?:ं|म्)बर|अक्[टत]ूबर|नव(?:ं|म्)बर|दिस(?:ं|म्)बर)"
)
_LARGE = (
    "(?:eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
    "|hundred|thousand|lakhs?|crores?|million)"
)
_SMALL = "(?:one|two|three|four|five|six|seven|eight|nine|ten)"
_NUMBER_WORDS = regex.compile(
    rf"(?i){_START}(?:{_SMALL} (?=hundred|thousand|lakh|crore|million))?{_LARGE}"
    rf"(?:(?:[ -]| and )(?:{_LARGE}|{_SMALL})){{0,8}}{_END}"
)
# The translator would take these apart at their prepositions.
_TERMS = regex.compile(
    rf"(?i){_START}(?:(?:cash|pay) on delivery|out of (?:stock|order|warranty|coverage)|date of birth"
    rf"|terms and conditions|proof of (?:address|identity|income|purchase)|(?:mode|method) of payment"
    rf"|rate of interest|no[- ]cost EMI|work from home|do not disturb|power of attorney){_END}"
)
_NUMBER = regex.compile(r"\d+(?:(?:[.,:]| : )\d+)*")
_LATIN_WORD = regex.compile(r"\p{Latin}+(?:['’]\p{Latin}+)?")
_CONTRACTION = regex.compile("(?i)['’](?:t|m|d|re|ve|ll)$")
_TITLE = "(?:Mr|Mrs|Ms|Dr|Prof|Smt|St)"
_SENTENCE_START = regex.compile(rf"(?<=(?:^|(?<!\b{_TITLE})[.!?:।\n])[^\p{{L}}\d]{{0,8}})")
_NAME_GAP = regex.compile(rf"[ &-]|(?<=\b{_TITLE})\. ?")
# People give these a capital anywhere.
_NO_NAMES = frozenset(
    "i he she that there here let who today ok okay please pls plz thanks thank sir madam hi hello hey "  # noqa: SIM905
    "yes no not can could what when where why how the a an my is do it we you and but".split()
)


def fact_spans(text: str, protect: Iterable[str] = ()) -> list[Span]:
    """The numbers, amounts, dates, names, ids, links, placeholders and emoji of `text`, in order.

    The phrases in `protect` count too, in any case. Spans that touch become one.
    """
    patterns = [*_FACTS, *(_whole(phrase) for phrase in protect if phrase.strip())]
    found = [match.span() for pattern in patterns for match in pattern.finditer(text)]
    return merged([*found, *_names(text)])


def fixed_expressions(text: str) -> list[Span]:
    """Hindi dates, English numbers above ten and set terms. They keep their language, if not their script."""
    return [
        match.span() for pattern in (_HINDI_DATE, _NUMBER_WORDS, _TERMS) for match in pattern.finditer(text)
    ]


def merged(found: Iterable[Span]) -> list[Span]:
    spans: list[Span] = []
    for start, end in sorted(found):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def starts_sentence(text: str, place: int) -> bool:
    return _SENTENCE_START.match(text, place) is not None


def _whole(phrase: str) -> regex.Pattern[str]:
    return regex.compile(_START + r"\s+".join(map(regex.escape, phrase.split())) + _END, regex.IGNORECASE)


def _names(text: str) -> Iterator[Span]:
    """Runs of words with a capital that no sentence's start explains."""
    words = list(_LATIN_WORD.finditer(text))
    # In SHOUTING and In Titles capitals say nothing. Among Devanagari, Latin words are few and often names.
    if len(words) > 3 and len(words) * 2 > len(text.split()) and not any(w[0].islower() for w in words):
        return
    last = None
    for word in words:
        name = regex.sub("['’]s$", "", word[0])
        is_common = name.lower() in _NO_NAMES and name != "A"  # as in "plan A"
        if name.islower() or is_common or _CONTRACTION.search(name):
            continue
        is_plain = name.istitle() and name == word[0] and not regex.fullmatch(_TITLE, name)
        if is_plain and starts_sentence(text, word.start()):
            continue
        joins = last is not None and _NAME_GAP.fullmatch(text, last, word.start())
        yield last if last is not None and joins else word.start(), word.start() + len(name)
        last = word.start() + len(name)


def placeholder_kind(fact: str) -> str:
    return "n" if _NUMBER.fullmatch(fact) or _NUMBER_WORDS.fullmatch(fact) else "x"


def _mask(text: str, spans: Sequence[Span]) -> tuple[str, dict[str, str]]:
    """`text` with a placeholder for each fact, and the facts by placeholder. Any past the last one stay."""
    facts: dict[str, str] = {}
    pieces, last, counts = [], 0, {"n": 0, "x": 0}
    for start, end in spans:
        kind = placeholder_kind(text[start:end])
        if counts[kind] < MOST_PLACEHOLDERS:
            placeholder = f"<{kind}{counts[kind]}>"
            facts[placeholder], counts[kind] = text[start:end], counts[kind] + 1
            pieces += [text[last:start], placeholder]
            last = end
    return "".join(pieces) + text[last:], facts


def mask_pair(english: str, hinglish: str) -> tuple[str, str]:
    """A pair to train on. Only the facts of `english` that `hinglish` holds too are masked."""
    places: dict[Span, Span] = {}
    for start, end in sorted(fact_spans(english), key=lambda span: span[0] - span[1]):
        for match in _whole(english[start:end]).finditer(hinglish):
            if all(match.end() <= first or last <= match.start() for first, last in places.values()):
                places[start, end] = match.span()
                break
    masked, facts = _mask(english, sorted(places))
    if len(facts) < len(places):
        return english, hinglish
    targets = zip((places[span] for span in sorted(places)), facts, strict=True)
    for (start, end), placeholder in sorted(targets, reverse=True):
        hinglish = hinglish[:start] + placeholder + hinglish[end:]
    return masked, hinglish
