from modeling_hit.layers import dropout  # noqa: F401  # TEMPORARY
