"""Which Devanagari words are English ones, where their sound misleads. The lists are model-written."""

import re

# Hindi hears no English sound as one of these letters: an English t is ट, and never त.
HINDI_SOUND = re.compile("[तणषधभघछझठढञृँ]|ड़")
# Hindi words that only sound like an English one, as वे does like "way".
_HINDI_WORDS = """
वे एवं अन्य अर्थ मांस गोद रस देन अरब दान वेद चालक सांड बसे मोड़ पुल फैल बीस बीन मेज़ लय बैल आदर चरम बरस
ईंट सम साईं कटे दीप पीस सैलानी बांस सीटी फटे सौर दमन सगे डरे वश समर मय हिम मान्य टाल सींग रुकी टके नील
मोम ट गोरे बाले पुरे निचे मरी कैमरों मास गोल मोर लैस मील पथ अस नाप बाट सन एसे हवाई
"""
# Of the English words that sound alike, the commonest is often not the one that Hindi has borrowed.
_BORROWED = """
केस=case मेसेज=message नाईस=nice परफार्मेंस=performance फेल=fail लेट=late सीन=scene मैरी=mary बैंड=band
पैड=pad पेन=pen पैन=pan बियर=beer परफॉर्मेंस=performance फार्म=farm बीयर=beer मैट=mat वैन=van हेट=hate
कर्नल=colonel लेटर=letter ब्लाउज=blouse मेल=mail मोटो=moto डॉ=dr एट=at सैन=san सेल=sale होल=hole
"""
LOAN_SPELLINGS = dict(entry.split("=") for entry in _BORROWED.split())
LOOKALIKES = frozenset(_HINDI_WORDS.split())
