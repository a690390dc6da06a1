//! The `stickbreak` command.
