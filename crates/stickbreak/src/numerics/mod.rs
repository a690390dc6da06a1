//! Quadrature, vector kernels and safe random draws.

pub mod normal;
pub mod random;
