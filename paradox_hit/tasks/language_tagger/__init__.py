"""The recipe of hit-hinglish-lid: a teacher labels much text, and HIT is distilled from those labels."""
