"""Keeps retag in step with what the owner, and their programs, did to the keywords that it wrote.

`following` is the way in. `disk` brings the journal up to date with renamings and cut-off commands,
and `evidence` says what a file or a catalogue shows of each keyword.
"""
