//! The sizes of the clusters given their number, which alpha does not affect (Greve and others 2022).

use serde::Serialize;

use super::given::ln_scaled_stirling;
use super::{AlphaPrior, Moments};
use crate::numerics::tabulate::tabulate;
use crate::{Result, require};

/// The partition of the units, given the number of clusters.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Partition {
    /// The number of clusters.
    pub clusters: usize,
    /// The entropy of the clusters' shares, over its greatest value. It is 0 for one cluster.
    pub entropy: Moments,
    /// The number of clusters with one unit.
    pub singletons: Moments,
    /// The chances that a cluster picked at random has 1, 2, ... units.
    #[serde(skip)]
    pub sizes: Vec<f64>,
}

/// The log of the sum, over ordered sizes of `clusters` clusters that add up to `units`, of the product of 1 / size.
fn ln_total(units: usize, clusters: usize) -> f64 {
    match clusters {
        0 if units == 0 => 0.0,
        _ if clusters == 0 || clusters > units => f64::NEG_INFINITY,
        _ => libm::lgamma(clusters as f64 + 1.0) + ln_scaled_stirling(units, clusters) - (units as f64).ln(),
    }
}

impl Partition {
    /// The laws for this many clusters among the units.
    pub fn given(units: usize, clusters: usize) -> Result<Self> {
        AlphaPrior::default().checked(units)?;
        require!((1..=units).contains(&clusters), "{units} units make 1 to {units} clusters, not {clusters}");
        let (count, all, whole) = (clusters as f64, units as f64, ln_total(units, clusters));
        let exact = |mean| Moments { mean, variance: 0.0 };
        if clusters == 1 {
            let sizes = (1..=units).map(|size| f64::from(size == units)).collect();
            return Ok(Self { clusters, entropy: exact(0.0), singletons: exact(f64::from(units == 1)), sizes });
        }
        let largest = units - clusters + 1;
        let exponentials = |range: std::ops::Range<usize>, ln_value: &dyn Fn(usize) -> f64| {
            let tolerance = |value: f64| if value < -800.0 { 1.0 } else { 2e-11 + 1e-13 * count };
            let mut values = Vec::new();
            tabulate(range, &ln_value, &tolerance, &mut values);
            values.into_iter().map(f64::exp)
        };
        // The weight of the other clusters, once `taken` clusters with `size` units in all are set aside.
        let ln_rest = |taken: usize, size: usize| ln_total(units - size, clusters - taken) - whole;
        let sizes: Vec<f64> = exponentials(1..largest + 1, &|size| ln_rest(1, size) - (size as f64).ln()).collect();
        // A cluster's part of the entropy is its size times this.
        let surprise: Vec<f64> = (1..=largest).map(|size| (all / size as f64).ln() / (all * count.ln())).collect();
        let ln_pairs = |size: usize| {
            let parts = &surprise[..size - 1];
            parts.iter().zip(parts.iter().rev()).map(|(a, b)| a * b).sum::<f64>().ln() + ln_rest(2, size)
        };
        let pair = if clusters == 2 { ln_pairs(units).exp() } else { exponentials(2..largest + 2, &ln_pairs).sum() };
        let single =
            |power: i32| (0..largest).map(|i| sizes[i] * ((i + 1) as f64 * surprise[i]).powi(power)).sum::<f64>();
        let sum_over_clusters = |mean: f64, square: f64, pair: f64| Moments {
            mean: count * mean,
            variance: (count * (square + (count - 1.0) * pair - count * mean * mean)).max(0.0),
        };
        let entropy = sum_over_clusters(single(1), single(2), pair);
        let singletons = sum_over_clusters(sizes[0], sizes[0], ln_rest(2, 2).exp());
        Ok(Self { clusters, entropy, singletons, sizes })
    }
}
