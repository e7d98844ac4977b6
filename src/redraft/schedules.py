"""How exploration and learning rates change as training goes on."""


def linear(start: float, end: float, progress: float) -> float:
    """Go from `start` at progress 0 to `end` at progress 1, and stay there."""
    return start + (end - start) * min(max(progress, 0.0), 1.0)
