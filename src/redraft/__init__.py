"""Learn from corrections, then fix text by editing it."""
