//! Each command as a function, shared by the command line, R and Python.
