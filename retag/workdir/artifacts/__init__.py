"""A typed reader and writer for each HDF5 file that a stage makes."""
