"""One module for each stage, whose `run(work, record)` writes its artifact."""
