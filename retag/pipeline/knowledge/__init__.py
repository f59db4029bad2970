"""What the tags of a work folder mean: its vocabulary, its language, its places and its synonyms.

The modules here read the work folder, and hand what they find to `retag.tags`.
"""
