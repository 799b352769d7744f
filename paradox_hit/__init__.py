"""What surrounds the models: corpora, training, evaluation, reports and the command."""

import sys

from paradox_hit.moved import MovedModules

sys.meta_path.append(MovedModules())
