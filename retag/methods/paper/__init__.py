"""The papers' system: visual words, sub-vocabularies, graphs and propagation."""
