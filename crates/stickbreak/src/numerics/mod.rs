//! Quadrature, vector kernels and safe random draws.

pub mod grid;
pub mod matrix;
pub mod normal;
pub mod panels;
pub mod random;
pub(crate) mod slices;
pub mod solve;
pub mod special;
pub mod tabulate;
pub mod threads;
pub mod vector;
