//! The library through its public interface.

mod prior;
mod sampler;
mod sensitivity;
mod simulate;
