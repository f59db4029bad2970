"""The parts of `extract` that read pixels, and that avoid reading a photo twice."""
