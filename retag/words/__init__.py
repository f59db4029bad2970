"""What the tags' names mean: their language, their kinds, and which of them mean the same.

Nothing here opens a work folder. `library.Library` holds what is known of the collection, and
`meanings.find_meanings` turns it into the `Meanings` that a scoring method is given.
"""
