"""Say in the page's words what the library says in terms of its arguments."""

import re

UNEXPECTED = "Something went wrong on our side, and the server's log has the cause. Try another text."
_REWORDED = {
    r"Cleaning leaves nothing of the seed words.*": (
        "“Begin with” needs a word. The model skips numbers, emoji, hashtags and links."
    ),
    r"The seed words take \d+ tokens.*": "“Begin with” is longer than a whole text can be. Give a few words.",
    r"Cleaning leaves nothing of the history.*": (
        "The previous text needs a word. The model skips numbers, emoji, hashtags and links."
    ),
    r"None of the \d+ texts has a letter left.*": (
        "Your texts need some words. The model skips numbers, emoji, hashtags and links."
    ),
    r"A persona is learned from at most (\d+) texts.*": r"Give at most \1 texts of your own.",
    r"\d+ draws in a row were abusive.*": (
        "Every text that the model tried was abusive. Begin with other words, or choose another persona."
    ),
    r"The model writes only repeats.*": "The model found nothing new to write. Raise the temperature.",
    r"This persona was made for another model.*": "This persona was saved for another model. Choose another.",
    r"(.*): no column (.*) among (.*)\. Name the columns in a header.*": (
        r"\1: there is no column \2 among \3. Type the right one under “Column with the texts”."
    ),
    r",? or ignore the [^.]* with the columns option \((.*)=\)\.": r", or remove the column \1.",
}


def in_plain_words(message: str) -> str:
    for pattern, plain in _REWORDED.items():
        message = re.sub(pattern, plain, message, flags=re.DOTALL)
    return message
