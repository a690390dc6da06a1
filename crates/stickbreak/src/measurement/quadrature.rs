//! Adaptive quadrature, as the tests' second route to every integral.

/// The log of the integral of exp(`ln_function`) against N(`mean`, `variance`), by adaptive Simpson's rule.
///
/// The function must have no feature narrower than `detail`.
pub(crate) fn ln_integral(ln_function: &dyn Fn(f64) -> f64, mean: f64, variance: f64, detail: f64) -> f64 {
    fn simpson(f: &dyn Fn(f64) -> f64, [low, high]: [f64; 2], values: [f64; 3], tolerance: f64, depth: u32) -> f64 {
        let (middle, width) = (0.5 * (low + high), high - low);
        let halves =
            [[values[0], f(0.5 * (low + middle)), values[1]], [values[1], f(0.5 * (middle + high)), values[2]]];
        let rule = |values: [f64; 3]| (values[0] + 4.0 * values[1] + values[2]) / 6.0;
        let (whole, split) = (width * rule(values), 0.5 * width * (rule(halves[0]) + rule(halves[1])));
        if depth == 0 || (split - whole).abs() < tolerance {
            return split + (split - whole) / 15.0;
        }
        simpson(f, [low, middle], halves[0], tolerance, depth - 1)
            + simpson(f, [middle, high], halves[1], tolerance, depth - 1)
    }
    let ln_integrand = |x: f64| ln_function(x) + crate::numerics::normal::ln_density(x, mean, variance);
    let (reach, step) = (10.0 * variance.sqrt() + 8.0 * variance.sqrt().min(1.0), detail.min(variance.sqrt()));
    let edges: Vec<_> = (0..=(2.0 * reach / step) as usize).map(|index| mean - reach + step * index as f64).collect();
    let peak = edges.iter().map(|&x| ln_integrand(x)).fold(f64::MIN, f64::max);
    let f = |x: f64| (ln_integrand(x) - peak).exp();
    let panel = |ends: &[f64]| {
        simpson(&f, [ends[0], ends[1]], [ends[0], 0.5 * (ends[0] + ends[1]), ends[1]].map(f), 1e-10 * step, 12)
    };
    peak + edges.windows(2).map(panel).sum::<f64>().ln()
}
