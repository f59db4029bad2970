"""What the page shows: one finished run, with all that the owner has said since."""
