from paradox_hit.corpora import HeldOut  # noqa  # TEMPORARY
from paradox_hit.tasks.hit.training import held_out_texts  # noqa  # TEMPORARY
