"""As much Hindi grammar as switching a word needs: closed classes of words, and the endings of the others.

Words are compared by their `key`, so that every accepted Devanagari spelling finds its class.
"""

from functools import lru_cache
from typing import NamedTuple

from modeling_hit.speller import plain_form
from modeling_hit.word_model import variant_key

MASCULINE, FEMININE = "masculine", "feminine"
SINGULAR, PLURAL = "singular", "plural"
OBLIQUE_OR_PLURAL = "oblique or plural"  # कमरे is one room before a postposition, and otherwise several


@lru_cache(maxsize=100_000)
def key(word: str) -> str:
    return variant_key(plain_form(word))


def keys(words: str) -> frozenset[str]:
    return frozenset(map(key, words.split()))


class Ending(NamedTuple):
    """One form of a verb: its ending after a consonant and after a vowel, and that form of करना and होना."""

    after_consonant: str
    after_vowel: str
    do: str
    be: str
    tense: str

    def on(self, stem: str) -> str:
        return stem + (self.after_vowel if stem.endswith(("ा", "आ", "ो")) else self.after_consonant)


STEM = Ending("", "", "कर", "हो", "stem")
ENDINGS = [
    STEM,
    *(
        Ending._make([*row.split(), tense])
        for tense, rows in {
            "infinitive": "ना ना करना होना, ने ने करने होने, नी नी करनी होनी, कर कर करके होकर",
            "habitual": "ता ता करता होता, ते ते करते होते, ती ती करती होती",
            "past": "ा या किया हुआ, ी ई की हुई, े ए किए हुए",
            "request": "ो ओ करो हो, िए इए कीजिए होइए, ें एं करें हों, ूं ऊं करूं होऊं, िएगा इएगा कीजिएगा होइएगा",
            "future": "ूंगा ऊंगा करूंगा होऊंगा, ूंगी ऊंगी करूंगी होऊंगी, ेगा एगा करेगा होगा, ेगी एगी करेगी होगी, "
            "ेंगे एंगे करेंगे होंगे, ेंगी एंगी करेंगी होंगी, ोगे ओगे करोगे होगे, ोगी ओगी करोगी होगी",
        }.items()
        for row in rows.split(",")
    ),
]


def verb_forms(stems: str) -> frozenset[str]:
    return frozenset(key(ending.on(stem)) for stem in stems.split() for ending in ENDINGS)


def _agreeing(stems: str, endings: str) -> frozenset[str]:
    return frozenset(key(stem + ending) for stem in stems.split() for ending in endings)


_POSSESSIVE_STEMS = "क मेर तेर हमार तुम्हार आपक अपन उसक इसक उनक इनक किसक जिसक"
_AGREEING_STEMS = (
    f"{_POSSESSIVE_STEMS} थ रह होग जाएग आएग मिलेग मिल लग करन होन चुक नय पुरान पहल दूसर अगल पिछल पूर सार कितन "
    "इतन कैस ऐस वाल अच्छ बड़ छोट होत जात आत गय आय"
)
MARKS_GENDER = {
    MASCULINE: _agreeing(_AGREEING_STEMS, "ाे") | keys("हुआ हुए किया किए दिया दिए लिया"),
    FEMININE: _agreeing(_AGREEING_STEMS, "ी") | keys("हुई दी ली"),
}

DO = keys("करे करिए करवाकर") | {key(ending.do) for ending in ENDINGS} | verb_forms("करा करवा")
BE = frozenset(key(ending.be) for ending in ENDINGS)
# These forms of करना agree with the subject, or with nothing. So they stay right when the object changes.
DO_WITHOUT_OBJECT = keys("कर करने करके करे करिए") | {
    key(ending.do) for ending in ENDINGS if ending.tense in ("habitual", "request", "future")
}
COPULAS = keys("है हैं हूं हो था थी थे थीं")
GO = verb_forms("जा") | keys("गया गई गए गईं")
GIVE_OR_TAKE = keys(
    "दे दो दें दूं दीजिए दीजिएगा दिया दिए दी देना देने देनी देता देते देती दूंगा दूंगी देगा देगी देंगे दोगे "
    "ले लो लें लूं लीजिए लीजिएगा लिया लिए ली लेना लेने लेनी लेता लेते लेती लूंगा लूंगी लेगा लेगी लेंगे लोगे"
)
PROGRESSIVE = keys("रहा रही रहे")
CAN_OR_HAVE = verb_forms("सक पा") | keys("चुका चुकी चुके")

NEGATIONS = keys("नहीं नही न ना मत")
QUESTION_WORDS = keys(
    "क्या कब कहां किधर क्यों क्यूं कैसे कैसा कैसी कितना कितने कितनी कौन कौनसा कौनसी कौनसे किस किसे किसने किसका "
    "किसकी किसके किसको किससे किन"
)
# What may stand between a verb and its helper, as in रद्द क्यों नहीं किया.
PARTICLES = NEGATIONS | keys("भी ही तो क्यों क्यूं कैसे कब कहां ज़रूर")
POSTPOSITIONS = keys("का की के को में पर पे से तक ने वाला वाली वाले")
ERGATIVES = keys("ने मैंने हमने आपने तुमने तूने उसने इसने उन्होंने इन्होंने किसने जिसने")
DETERMINERS = _agreeing(_POSSESSIVE_STEMS, "ाीे") | keys("यह वह ये वो इस उस इन उन कोई किसी एक हर सा सी कुछ")
NUMERALS = keys("दो तीन चार पांच छह छः छे सात आठ नौ दस ग्यारह बारह पंद्रह बीस तीस चालीस पचास साठ सौ हज़ार लाख")
MANY = NUMERALS | keys("कई सभी सारे कितने दोनों तीनों इतने")
ONE = keys("एक इस उस किस जिस हर अगले पिछले आधे पूरे पहले दूसरे इसी उसी")
CONJUNCTIONS = keys("और या लेकिन मगर पर कि क्योंकि इसलिए अगर यदि तो जब तब फिर वरना जो")
PRONOUNS = ERGATIVES | keys(
    "मैं मुझे मुझको मुझसे हम हमें हमको हमसे आप आपको आपसे तुम तुम्हें तुमको तुमसे तू तुझे वे उसे इसे उसको इसको "
    "उससे इससे उन्हें इन्हें उनको इनको उनसे इसमें उसमें"
)
FUNCTION_WORDS = frozenset[str]().union(
    *(DO, BE, COPULAS, GO, GIVE_OR_TAKE, PROGRESSIVE, CAN_OR_HAVE, QUESTION_WORDS, PARTICLES),
    *(POSTPOSITIONS, DETERMINERS, CONJUNCTIONS, PRONOUNS, keys("चाहिए")),
)


def noun_forms(noun: str, gender: str) -> dict[str, str]:
    """Each form of a noun, with its number. The plural that stands without a postposition comes first."""
    stem, last = noun[:-1], noun[-1]
    if gender == MASCULINE and last == "ा":
        return {stem + "े": OBLIQUE_OR_PLURAL, stem + "ों": PLURAL, noun + "ओं": PLURAL, noun: SINGULAR}
    if last in "ीिई":
        stem += "इय" if last == "ई" else "िय"
        direct, oblique = stem + "ां", stem + "ों"
    elif last in "ाुू":
        stem += last.replace("ू", "ु")
        direct, oblique = stem + "एं", stem + "ओं"
    else:
        direct, oblique = noun + "ें", noun + "ों"
    return {**({direct: PLURAL} if gender == FEMININE else {}), oblique: PLURAL, noun: SINGULAR}


def adjective_forms(adjective: str) -> list[str]:
    return [adjective[:-1] + ending for ending in "ाीे"] if adjective.endswith("ा") else [adjective]
