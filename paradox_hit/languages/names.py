"""What a reader calls the language that a tagger gives as a code."""

_NAMES = {
    "bn": "Bengali",
    "en": "English",
    "es": "Spanish",
    "gu": "Gujarati",
    "hi": "Hindi",
    "kn": "Kannada",
    "ml": "Malayalam",
    "mr": "Marathi",
    "pa": "Punjabi",
    "ta": "Tamil",
    "te": "Telugu",
}


def language_name(code: str) -> str:
    """An unknown code stands for itself."""
    return _NAMES.get(code, code)
