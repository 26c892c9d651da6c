"""Prompts, the list of usable models, engines, and chains from questions."""

import os

# Read once, when torch loads. By default its threads spin while they wait for each other, which
# makes a model several times slower on a machine that has anything else to do.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
