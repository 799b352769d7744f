"""Read a WhatsApp chat, as Android and the iPhone export it, or as it is copied from the screen."""

import logging
import re
from collections.abc import Iterator, Sequence

from paradox_hit.corpora.columns import Columns, Header, Row
from paradox_hit.corpora.lines import Lines

logger = logging.getLogger(__name__)

_DATE = r"\d{1,4}[./-] ?\d{1,2}(?:[./-] ?\d{1,4}\.?)?"
_CLOCK = r"\d{1,2}[:.]\d\d(?:[:.]\d\d)?(?:\s?(?:[ap]\.?\s?m\.?|[^\s\d,\]-]{2,12}))?"
_SENT = rf"{_DATE},?\s{_CLOCK}|{_CLOCK},?\s{_DATE}"
# 13/03/24, 9:15 pm - Asha: kya hua    or    [13/03/24, 9:15:02 PM] Asha: kya hua
_MESSAGE = re.compile(
    rf"[\u200e\u200f]*(?:\[(?P<iphone>{_SENT})\]|(?P<android>{_SENT})\s[-–])\s(?P<rest>.*)", re.IGNORECASE
)
# A notice has no author, but may quote a group's name that has a colon.
_AUTHOR = re.compile(
    r"(?!.{0,80}? (?:changed (?:the|this)|created (?:the )?group) [^:]*[\"“])(.{1,80}?):(?:\s|$)"
)
_NOT_WRITTEN = re.compile(
    r"<[^<>]*(?:omitted|attached:|मीडिया)[^<>]*>|.*\(file attached\)"
    r"|(?:image|video|audio|sticker|gif|document) omitted|(?:live )?location(?: shared|: https://\S+)"
    r"|(?:this message was deleted|you deleted this message|waiting for this message)\.?"
    r"|missed (?:voice|video) call|messages and calls are end-to-end encrypted\..*|null",
    re.IGNORECASE,
)
# After a caption, or after the name of a document.
_IPHONE_MEDIA = re.compile(r"^.*\u200edocument omitted$|\u200e(?:<[^<>]{0,300}>|\w{1,20} omitted)$")
_EDITED = re.compile(r"<This message was edited>$")
_DIRECTION_MARKS = dict.fromkeys([0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])
# The chat is in order already, so its dates, which could have the day or the month first, are not a `time`.
_COLUMNS = ["sent", "author", "text"]


def looks_like_a_chat(head: Sequence[str]) -> bool:
    starts = [bool(_MESSAGE.match(line)) for line in head if line.strip()]
    return any(starts[:1]) or 2 * sum(starts) >= len(starts) > 2  # there may be a title above


def read_chat(lines: Lines, columns: Columns) -> Iterator[Row]:
    """A row for each message that somebody wrote. Notices, media, polls and deleted messages are dropped."""
    header = Header(_COLUMNS, columns, lines.name)
    for number, sent, message in _messages(lines):
        if author := _AUTHOR.match(message):
            name = author[1].translate(_DIRECTION_MARKS).removeprefix("~").strip()
            if text := _written_text(message[author.end() :]):
                yield header.row(f"{lines.name}, line {number}", [sent, name, text])


def _messages(lines: Lines) -> Iterator[tuple[int, str, str]]:
    """Each message's first line number, time and lines. A line without a time goes on with the one before."""
    first, sent = 0, ""
    message: list[str] = []
    for number, line in enumerate(map(str.rstrip, lines), 1):
        if start := _MESSAGE.match(line):
            if first:
                yield first, sent, "\n".join(message)
            elif any(message):
                logger.warning(
                    "%s, line %d: the first message. What stands above it is not read.", lines.name, number
                )
            first, sent, message = number, start["iphone"] or start["android"], [start["rest"]]
        else:
            message.append(line)
    yield first, sent, "\n".join(message)


def _written_text(message: str) -> str:
    first, *others = message.split("\n")
    if first.translate(_DIRECTION_MARKS).strip() == "POLL:":
        return ""
    # The iPhone puts a left-to-right mark before all that it adds itself, in whatever language it is set to.
    first = "" if first.startswith("\u200e") else _IPHONE_MEDIA.sub("", first)
    if _NOT_WRITTEN.fullmatch(first.strip()):
        first = ""  # the other lines are a caption
    return _EDITED.sub("", "\n".join([first, *others]).translate(_DIRECTION_MARKS).strip()).strip()
