"""How a corrector is trained. This package imports PyTorch; correcting does not."""
