"""The work folder: one module for each file in it, with its reader and its writer."""
