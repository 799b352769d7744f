"""What users must be told wherever a feature is offered: in help, on standard error and in cards."""

ZERO_SHOT_NOTICE = (
    "A zero-shot HIT is no better than chance on labels that it was not trained on. "
    "For new labels, train a classifier on a few hundred rows."
)
