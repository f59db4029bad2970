"""Keeps the owner's files in step with retag, by a three-way merge.

The three sides are what a file held when retag last wrote or saw it (`ledger`), what it holds now
(`targets`), and what is wanted (`merge.Desired`). `edits` turns the difference between the first
two into the owner's answers. `merge` turns that between the last two into steps, and `writing`
carries them out under the `journal`, where `programs` finds that safe.
"""
