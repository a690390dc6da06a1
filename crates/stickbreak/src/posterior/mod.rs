//! What can be read from the draws.

pub mod bands;
pub mod bank;
pub mod checks;
pub mod co_clustering;
pub mod compare;
pub mod density;
pub mod dif;
pub mod functionals;
pub mod groups;
pub mod heterogeneity;
pub mod influence;
pub mod interval;
pub mod loo;
pub mod marginal;
pub mod mixed;
pub mod own;
pub mod regression;
pub mod rescale;
pub mod sensitivity;
pub mod shape;
pub mod tables;
pub mod units;
pub mod weighted;
