"""The recipe of hit-hinglish-translit: a character model first, then a word model fitted to real chat."""
