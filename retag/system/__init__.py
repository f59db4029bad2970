"""What any long job needs of the machine: whole files, memory and disk, threads, progress."""
