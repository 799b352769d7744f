"""Strip from a text what says nothing about how its author writes."""

import html
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import ClassVar

import regex

from modeling_hit.words import LINK, OLD_RULES
from paradox_hit.errors import InputError

_PICTURE = r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]"
# A joiner goes only when it follows a picture: Indic scripts use the same character inside words.
_PICTURE_TAIL = r"[\u200d\ufe0e\ufe0f\U000e0020-\U000e007f]"
_OLD_LINK = regex.compile(r"(?:https?://|\bwww\.)\S+", regex.IGNORECASE)


@dataclass(frozen=True)
class Cleaner:
    """Each switch is one step. Whatever they say, the result is in NFC and has single spaces."""

    html: bool = True
    urls: bool = True
    mentions: bool = True
    hashtags: bool = True
    emoji: bool = True
    digits: bool = True
    lowercase: bool = True

    # In the order they run. Unlike that of `re`, the \w of `regex` covers vowel signs and joiners.
    _removals: ClassVar[dict[str, regex.Pattern]] = {
        "html": regex.compile(r"</?[a-zA-Z][^<>]*+>"),
        "urls": LINK,
        "mentions": regex.compile(r"@\w+"),
        "hashtags": regex.compile(r"#(?!\ufe0f?\u20e3)\w+"),
        "emoji": regex.compile(rf"{_PICTURE}{_PICTURE_TAIL}*|[#*0-9]\ufe0f?\u20e3|\ufe0f"),
        "digits": regex.compile(r"\d+"),
    }

    @classmethod
    def without(cls, names: Iterable[str]) -> "Cleaner":
        """A cleaner with the named steps off and all others on."""
        steps = [field.name for field in fields(cls)]
        switches = dict.fromkeys([names] if isinstance(names, str) else names, False)
        for name in switches:
            if name not in steps:
                raise InputError(f"{name!r} is not a cleaning step. The steps are: {', '.join(steps)}.")
        return cls(**switches)

    def __call__(self, text: str) -> str:
        if self.html:
            text = html.unescape(text)
        for step, pattern in self._removals.items():
            if getattr(self, step):
                text = (_OLD_LINK if pattern is LINK and OLD_RULES.get() else pattern).sub(" ", text)
        if self.lowercase:
            text = text.lower()
        return " ".join(unicodedata.normalize("NFC", text).split())
