"""The released checkpoints, installed as the package `paradox_hit_models`."""
