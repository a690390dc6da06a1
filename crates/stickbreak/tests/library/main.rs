//! The library through its public interface.

mod prior;
mod sensitivity;
mod simulate;
