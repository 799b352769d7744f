"""`python -m paradox_hit`, which `accelerate launch -m` needs."""

from paradox_hit.cli import main

main()
