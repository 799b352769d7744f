"""The runs behind the HIT tables, their results, and the tables."""
