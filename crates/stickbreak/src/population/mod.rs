//! The population: its atoms, its base measure and the moves that change them.
