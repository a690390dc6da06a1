//! A costly smooth function at a long run of whole numbers, by interpolation that checks itself.

use std::f64::consts::PI;
use std::ops::Range;

const KNOTS: usize = 15;
/// Shorter runs are evaluated point by point.
const SHORTEST: usize = 32;

/// Appends `f` at each point of a range. `tolerance` gives the absolute error allowed at a value.
pub fn tabulate(range: Range<usize>, f: &impl Fn(usize) -> f64, tolerance: &impl Fn(f64) -> f64, out: &mut Vec<f64>) {
    if range.len() < SHORTEST {
        return out.extend(range.map(f));
    }
    let last = range.len() - 1;
    // The whole numbers nearest to the Chebyshev points, moved apart where they would coincide.
    let knots: [usize; KNOTS] = std::array::from_fn(|i| {
        let ideal = 0.5 * last as f64 * (1.0 - (PI * i as f64 / (KNOTS - 1) as f64).cos());
        range.start + (ideal.round() as usize).clamp(i, last - (KNOTS - 1 - i))
    });
    let places = knots.map(|knot| knot as f64);
    let mut differences = knots.map(f);
    for order in 1..KNOTS {
        for i in (order..KNOTS).rev() {
            differences[i] = (differences[i] - differences[i - 1]) / (places[i] - places[i - order]);
        }
    }
    let curve = |k: usize| differences.iter().zip(places).rev().fold(0.0, |sum, (d, x)| sum * (k as f64 - x) + d);
    let agrees = |gap: usize| {
        let between = knots[gap].midpoint(knots[gap + 1]);
        let exact = f(between);
        (curve(between) - exact).abs() <= tolerance(exact)
    };
    if agrees(3) && agrees(KNOTS - 5) {
        out.extend(range.map(curve));
    } else {
        let middle = range.start.midpoint(range.end);
        tabulate(range.start..middle, f, tolerance, out);
        tabulate(middle..range.end, f, tolerance, out);
    }
}
