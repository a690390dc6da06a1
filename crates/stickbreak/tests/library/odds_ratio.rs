//! The conditional likelihood of a two-by-two table, against a sum over every table with its margins.

use stickbreak::data::laws::{Law, OddsRatio};

fn ln_ways(size: u32, events: u32) -> f64 {
    (0..events).map(|taken| (f64::from(size - taken) / f64::from(taken + 1)).ln()).sum()
}

#[test]
fn the_likelihood_and_its_gradient_match_direct_summation() {
    for [a, b, c, d] in [[4, 119, 11, 128], [0, 30, 3, 28], [5, 0, 1, 7], [0, 9, 0, 9], [180, 1361, 372, 1079]] {
        for predictor in [-6.0, -0.7, 0.0, 2.5] {
            let (treated, controls, events): (u32, u32, u32) = (a + b, c + d, a + c);
            let term = |own: u32| ln_ways(treated, own) + ln_ways(controls, events - own) + f64::from(own) * predictor;
            let tables = events.saturating_sub(controls)..=events.min(treated);
            let peak = tables.clone().map(term).fold(f64::MIN, f64::max);
            let total: f64 = tables.clone().map(|own| (term(own) - peak).exp()).sum();
            let mean = tables.map(|own| f64::from(own) * (term(own) - peak).exp()).sum::<f64>() / total;
            let [value, gradient, _] = OddsRatio.curve(&[a, b, c, d].map(f64::from), predictor);
            assert!((value - (term(a) - peak - total.ln())).abs() < 1e-8, "{a}, {b}, {c}, {d} at {predictor}");
            assert!((gradient - (f64::from(a) - mean)).abs() < 1e-8, "{a}, {b}, {c}, {d} at {predictor}");
        }
    }
}
