"""The recipe of hit-hinglish-lid: two teachers label much text, and HIT learns from them under noise."""
