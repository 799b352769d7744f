from paradox_hit.reports.generator_scores import *  # noqa: F403  # TEMPORARY
