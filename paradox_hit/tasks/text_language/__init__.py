"""The recipe of hit-indic-lid, which tells the language of a text in Roman script."""
