"""Train PARADOX, score it, teach it new authors and write texts in bulk."""
