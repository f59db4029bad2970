"""The parts of `extract` that concern pixels: reading them, and never reading them twice."""
