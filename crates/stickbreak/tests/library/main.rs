//! The library through its public interface.

mod checks;
mod compare;
mod odds_ratio;
mod prior;
mod sampler;
mod sensitivity;
mod simulate;
