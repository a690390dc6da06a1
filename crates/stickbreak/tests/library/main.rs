//! The library through its public interface.

mod prior;
