from paradox_hit.reports.comparison import Resampled  # noqa  # TEMPORARY
