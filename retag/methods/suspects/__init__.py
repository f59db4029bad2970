"""What is doubtful in a collection's labels, from arrays alone."""
