//! What can be read from the draws.
