"""The corrector as it runs: a character tagger, a lattice search, a memory, and their evidence."""
