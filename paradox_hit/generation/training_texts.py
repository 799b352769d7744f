from paradox_hit.generation.loading import *  # noqa: F403  # TEMPORARY
