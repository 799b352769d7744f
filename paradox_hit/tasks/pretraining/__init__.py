"""The recipe of `hit-hinglish-base`."""
