"""Rewrite a text in Hinglish, and keep its meaning."""
