"""Arrays in, arrays out: features, graphs, solvers, decisions and measures."""
