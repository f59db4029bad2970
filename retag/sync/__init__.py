"""Keeps the owner's files in step with retag, by a three-way merge.

The three sides are what a file held when retag last wrote or saw it (`ledger`), what it holds now
(`files.targets`), and what is wanted (`merge.Desired`). `library` holds all that is known
of the photos. An export goes through these in turn:

    edits      turns the difference between the first two sides into the owner's answers
    merge      turns the difference between the last two into steps
    drafting   works out each file's new content
    programs   holds back what a photo program could not read without loss
    writing    replaces the files, and notes each in the `journal`, from which `undo` works
"""
