from modeling_hit.layers import Pointer  # noqa: F401  # TEMPORARY
