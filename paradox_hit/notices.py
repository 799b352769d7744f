"""What users must be told wherever a feature is offered: in help, on standard error and in cards."""

ZERO_SHOT_NOTICE = (
    "Zero-shot HIT tells broad topics apart at best, such as weather and music. On other labels that it was "
    "not trained on, it is near chance: for those, train a classifier on a few hundred rows."
)
