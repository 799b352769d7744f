"""The public data sets that can be asked for by name."""
