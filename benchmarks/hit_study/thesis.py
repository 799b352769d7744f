"""The thesis's scores for HIT, from its Tables 5.1 to 5.6 and 6.1. They come from other splits."""


def _each(task: str, **scores: float) -> dict[str, float]:
    return {f"{task}-{language}": score for language, score in scores.items()}


SCORES = {
    **_each("sentiment", hindi=0.703, tamil=0.473, malayalam=0.651, spanish=0.460),
    "sentiment-hindi-reviews": 0.635,
    "sarcasm-hindi": 0.475,
    "humour-hindi": 0.593,
    **_each("intent", hindi=0.893, bengali=0.920, gujarati=0.928, tamil=0.907),
    **_each("slots", hindi=0.918, bengali=0.942, gujarati=0.925, tamil=0.924),
    **_each("pos", hindi=0.919, bengali=0.853, telugu=0.762, spanish=0.825, magahi=0.775),
    **_each("ner", hindi=0.745, spanish=0.684),
    **_each("response", hindi=0.277, bengali=0.3155, gujarati=0.2749, tamil=0.3279),
}
ZERO_SHOT = {"sentiment-hindi": 0.796, "sarcasm-hindi": 0.681, "humour-hindi": 0.664, "intent-hindi": 0.882}
