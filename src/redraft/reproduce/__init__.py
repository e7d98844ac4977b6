"""The two papers' experiments. These modules only configure the package's parts and draw the figures."""
