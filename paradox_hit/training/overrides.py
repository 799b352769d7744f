from paradox_hit.training.arguments import parse_overrides  # noqa: F401  # TEMPORARY
