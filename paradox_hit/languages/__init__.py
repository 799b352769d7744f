"""What is particular to Hindi: scripts, spelling, word lists and abuse."""
