"""Keeps retag in step with what the owner, and their programs, did to the keywords that it wrote.

`following` is the way in. It reads the `disk`, weighs the `evidence` and the `witnesses` against
the ledger, records the owner's edits as `lessons`, and gives a scan's keywords their `roles`.
"""
