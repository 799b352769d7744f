"""The recipe of the taggers of names and of parts of speech, which learn from one teacher."""
