from paradox_hit.reports.report import AttendedText  # noqa  # TEMPORARY
