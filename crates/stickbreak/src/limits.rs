//! The largest requests that are accepted. Anything past them is refused before memory is set aside for it.

/// Units in a fit or a prior.
pub const UNITS: usize = 20_000_000;
/// Items in a test.
pub const ITEMS: usize = 10_000;
/// Ordered categories of one item.
pub const CATEGORIES: usize = 32;
/// Coefficients of covariates.
pub const COEFFICIENTS: usize = 500;
/// Groups, each with a population of its own.
pub const GROUPS: usize = 500;
/// Components of a finite mixture in a fit.
pub const COMPONENTS: usize = 10_000;
/// Chains in a fit.
pub const CHAINS: usize = 64;
/// Draws in one chain.
pub const DRAWS: usize = 1_000_000;
/// Numbers that a fit may keep: chains x draws x the numbers of a draw, its atoms included.
pub const KEPT_VALUES: usize = 500_000_000;
/// The concentration in a fit. A sweep holds about 20 alpha atoms.
pub const ALPHA: f64 = 1_000.0;
/// An item's slope, where its prior is cut off. Far past it the log likelihood is all rounding error, which could
/// outweigh the prior and trap a chain.
pub const SLOPE: f64 = 1e6;
/// Threads.
pub const THREADS: usize = 1_024;
/// Plausible values per unit.
pub const PLAUSIBLE_VALUES: usize = 100;
/// The largest count in a distribution that a prior is fitted to.
pub const TARGET_COUNTS: usize = 100_000;
/// Units x components, for the count under a mixture of finite mixtures.
pub const FINITE_MIXTURE_WORK: usize = 2_000_000_000;
/// Units in a co-clustering matrix.
pub const CO_CLUSTERED: usize = 5_000;
/// People x items in a simulated test.
pub const SIMULATED_ANSWERS: usize = 200_000_000;
/// Fits in a simulation study.
pub const STUDY_FITS: usize = 1_000_000;
