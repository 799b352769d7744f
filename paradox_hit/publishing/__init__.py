"""Folders for the Hub, and the released checkpoints of model_cards/."""
