from modeling_paradox.conditioning import *  # noqa: F403  # TEMPORARY
