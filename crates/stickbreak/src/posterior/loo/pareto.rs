//! The generalised Pareto distribution, fitted as by Zhang and Stephens (2009).

pub(super) struct Pareto {
    pub(super) shape: f64,
    scale: f64,
}

impl Pareto {
    /// Fits values from 0 up, in increasing order. There is no fit if all, or the lowest quarter, are tied.
    pub(super) fn fit(sorted: &[f64]) -> Option<Self> {
        let count = sorted.len() as f64;
        let (quartile, largest) = (sorted[(count / 4.0 + 0.5) as usize - 1], sorted[sorted.len() - 1]);
        if quartile <= 0.0 || sorted[0] == largest {
            return None;
        }
        // The posterior mean of shape / scale, on a grid that is spaced by its prior.
        let nodes = 30 + sorted.len().isqrt();
        let profile: Vec<(f64, f64)> = (0..nodes)
            .map(|node| {
                let rate = ((nodes as f64 / (node as f64 + 0.5)).sqrt() - 1.0) / (3.0 * quartile) - 1.0 / largest;
                let shape = best_shape(sorted, rate);
                (rate, count * ((rate / shape).ln() - shape - 1.0))
            })
            .collect();
        let peak = profile.iter().map(|node| node.1).fold(f64::NEG_INFINITY, f64::max);
        let (weighted, total) = profile.iter().fold((0.0, 0.0), |(weighted, total), (rate, ln_likelihood)| {
            let weight = (ln_likelihood - peak).exp();
            (weighted + weight * rate, total + weight)
        });
        let rate = weighted / total;
        let shape = best_shape(sorted, rate);
        // Ten imagined values pull the shape towards a half, which steadies short tails.
        let law = Self { shape: (count * shape + 5.0) / (count + 10.0), scale: shape / rate };
        (law.shape.is_finite() && law.scale > 0.0).then_some(law)
    }

    pub(super) fn quantile(&self, probability: f64) -> f64 {
        self.scale * (-self.shape * (-probability).ln_1p()).exp_m1() / self.shape
    }
}

/// The mean of ln(1 + rate x). Taking one log per block of factors makes the whole fit several times faster.
fn best_shape(values: &[f64], rate: f64) -> f64 {
    let ln_product = |block: &[f64]| match block.iter().map(|value| 1.0 + rate * value).product::<f64>() {
        product if product.is_normal() => product.ln(),
        _ => block.iter().map(|value| (rate * value).ln_1p()).sum(),
    };
    values.chunks(16).map(ln_product).sum::<f64>() / values.len() as f64
}
