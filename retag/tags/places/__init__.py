"""Which keywords name places, and where those are. No position leaves the machine."""
