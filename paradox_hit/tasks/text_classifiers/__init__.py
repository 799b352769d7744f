"""The recipes of `hit-hinglish-sentiment` and `hit-hinglish-abuse`."""
