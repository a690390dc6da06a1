//! Special functions that the usual libraries lack.

pub use realfft::num_complex::Complex64;

/// The chance that has these log odds.
pub fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

/// `u - ln(1 + u)`, without cancellation near zero.
pub fn ln_1p_shortfall(u: f64) -> f64 {
    if u.abs() > 0.05 {
        return u - u.ln_1p();
    }
    u * u * (2..14).rev().fold(0.0, |sum, n| 1.0 / f64::from(n) - u * sum)
}

/// `ln(1 + z)`, accurate near zero.
pub fn complex_ln_1p(z: Complex64) -> Complex64 {
    Complex64::new(0.5 * (2.0 * z.re + z.norm_sqr()).ln_1p(), z.im.atan2(1.0 + z.re))
}

/// The exponential integral E1 in the right half plane, times `exp(z)`.
pub fn scaled_exponential_integral(z: Complex64) -> Complex64 {
    let size = z.norm_sqr().sqrt();
    if size < 3.0 {
        let series = (1..32).rev().map(f64::from).fold(Complex64::ZERO, |sum, n| z / n * (1.0 / n - sum));
        return (series - z.ln() - std::f64::consts::EULER_GAMMA) * z.exp();
    }
    let depth = 5 + (200.0 / (size + z.re)) as u32;
    let fraction = (1..=depth)
        .rev()
        .map(f64::from)
        .fold(Complex64::ZERO, |below, n| (z + (2.0 * n + 1.0) - below).inv() * (n * n));
    (z + 1.0 - fraction).inv()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_integral_matches_its_integral() {
        for z in [(0.3, 0.0), (2.9, 0.5), (0.4, 3.1), (3.1, 0.0), (1.0, 12.0), (80.0, 5.0)] {
            let z = Complex64::new(z.0, z.1);
            let integral: Complex64 =
                (-800..100).map(|i| (f64::from(i) / 20.0).exp()).map(|t| t * (-t).exp() / (z + t) / 20.0).sum();
            assert!((scaled_exponential_integral(z) / integral - 1.0).norm() < 1e-13, "{z}");
        }
    }
}
