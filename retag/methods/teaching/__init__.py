"""Learning one tag from a few answers: what they change, which to ask next, and when to stop."""
