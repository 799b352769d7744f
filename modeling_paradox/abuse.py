"""Find slurs, obscenities and insults in Hindi, Urdu and English, in either script.

The list of words lives beside the pipeline, which needs it on machines that have only a checkpoint's code.
Where this project is installed, its abuse classifier looks for what no list can see.
"""

import unicodedata
from collections.abc import Callable, Sequence
from functools import cache

import regex
import torch

from modeling_hit.released import SHIPPED_ABUSE_CLASSIFIER, released_folder

# Any word that contains one of these.
_ANYWHERE = r"""
    f+u+c+k m[aeou]+d[ae]*rch[oua]+d b[ae]*h[aei]*n[ae]?ch[oua]+[dt] b[ae]+nch[ou]+d p[ae]nch[ou]+d
    bh?o+sh?[ae]?[dr]+h?[iaey] bh?[ou]*sdk ch[ou]+t+i+y+[aeo] ch[ou]+ti+[ae] bakcho+d bkcho?d asshole
    bullshit
    मा[दध]र्?च बहनच भैनच बेहनच भेनच भों?स[डदर] च[ूु][तट][िी्]य बकचोद
"""
# Any word that starts with one of these.
_AT_START = r"""
    bitch bastard slut whore cunt nigg[ae] fagg?ot retard(?:ed|s|\b) dickhead blowjob porn motherf
    prostitut presstitut libtard libr[ae]nd sickular scumbag moron idiot cho+du
    chud(?:a|w|n|t|g|eg|va|ak) chod(?:u|n[ae]\b) chut(?:ad|mar|y) chtiy ctiy ga+ndu g[a]+ndm[ae]r
    bh[ae]*[dr]+[uo]?[wv][aeio](?!j) bhadu[ae] har+a+mi har[a]+m[zj]a+d har[a]+mkh[ou] kami+n[aeio]
    kamee+n[aeio] kanj[ae]r khanz[ie]+r phud+[iuy] g[a]sh?ti r[au]+nd+(?:i|ee|w[ae])(?!p)
    jha+n?t(?:u|o|\b) la[uvw]d[aeou] lo[uw]?d[aeu]\b lund hij[a]?[dr][aeo] khusr[aeo] katu[aew]
    chh?in[a]+l bhangi chamar b[ae]+gh?[ae]+i?ra?t dall[aeo]\b laa?nati tatt[ei] tharki jihadi
    चोद चुद चूद रंडी रण्डी रन्डी रंडि रण्डि रांड राँड गांडू गाण्ड गान्ड भडव भडु हराम कमीन कमिन लौड लोडा
    लोडे लवड लंड\b लण्ड लन्ड झांट झाट हिजड हिजर छिनाल छिनार कटु[आएव] कुतिय कुत्तिय भंगी चमार टट्ट[ीे]
    वेश्या चूच[ीि] नंग[ाीे] बूब्स पोर्न अंधभक्त चमच[ाेो] पिछवाड दोगल जिहादी दल्ल[ाे] ठरकी
"""
_WHOLE = r"""
    ass arse dick cock pussy tits boobs? shit shitty fck\w* fuk\w* wtf stfu sex sexy nudes? horny
    rascals? bc mc bkl mkc tmkc bsdk?\w* ga+nd gnd choot chut(?!\s(?:ga?y?[aei]|ja)) lun lulli lawr[ae]
    lor[aey] rand kut+(?:a|e|ey|ay|y|i|o|on|iya|ia|ya|iyo) bha?[ou]nk\w* phattu chamch[aeo]n?
    andhbhakt\w* su[aw]+r(?:o|on)? soo?wa?r saa?l+(?:a|ey|ay|i) saale mull(?:a|ah|e|ey|o|on|as|ahs)
    chakk(?:e|o|on) pakis? porkis? l[a]+na?t dalal(?:o|on|i)?
    चूत चुत गांड गाँड गंड कुत्त(?:ा|े|ी|ो|ों) सुअर सूअर सुवर साल[ाेी] मुल्ल(?:ा|े|ो|ों) बुर दलाल सेक्स
    सेक्सी
"""


def _any_of(patterns: str) -> str:
    return "|".join(patterns.split())


_ABUSE = regex.compile(
    rf"{_any_of(_ANYWHERE)}|\b(?:{_any_of(_AT_START)})|\b(?:{_any_of(_WHOLE)})\b|\b\p{{L}}+\*+\p{{L}}|\p{{L}}\*\*"
)
_NUKTA = "\u093c"


def is_abusive(text: str) -> bool:
    """Whether the text has a listed word, or one that is half hidden by asterisks. It errs towards yes."""
    return _ABUSE.search(unicodedata.normalize("NFKD", text).replace(_NUKTA, "").lower()) is not None


def find_abuse(texts: Sequence[str], use_model: bool = True) -> list[bool]:
    """For each text, whether the list or the released classifier, which reads Hindi and English, objects."""
    found = list(map(is_abusive, texts))
    rows = [row for row, text in enumerate(texts) if not found[row] and any(map(str.isalpha, text))]
    if rows and use_model and (classifier := _classifier()):
        for row, (label, _) in zip(rows, classifier([texts[row] for row in rows]), strict=True):
            found[row] = label == "abusive"
    return found


@cache
def _classifier() -> Callable[[list[str]], list] | None:
    try:
        from modeling_hit import TextClassifier  # unlike a module of that package, it is not copied

        folder = released_folder(SHIPPED_ABUSE_CLASSIFIER)
    except ImportError:
        return None
    with torch.random.fork_rng(devices=[]):  # a seed gives the same texts, whichever call loads the model
        return TextClassifier.from_pretrained(folder) if folder.is_dir() else None
