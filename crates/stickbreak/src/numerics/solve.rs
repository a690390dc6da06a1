//! Roots and minima of a function of one variable.

use std::ops::RangeInclusive;

/// Where a search begins, where it may go, and how precise it must be.
#[derive(Debug, Clone)]
pub struct Search {
    /// The first point tried.
    pub start: f64,
    /// The length of the first step away from it.
    pub step: f64,
    /// The points that may be tried.
    pub within: RangeInclusive<f64>,
    /// The absolute error allowed in the answer.
    pub tolerance: f64,
}

impl Search {
    fn confine(&self, x: f64) -> f64 {
        x.clamp(*self.within.start(), *self.within.end())
    }

    /// The zero of an increasing function. If there is none in range, the error is the end that comes nearest.
    pub fn root(&self, mut f: impl FnMut(f64) -> f64) -> Result<f64, f64> {
        let start = self.confine(self.start);
        let mut near = (start, f(start));
        let mut step = -self.step.copysign(near.1);
        while near.1 != 0.0 {
            let x = self.confine(near.0 + step);
            if x == near.0 || near.1.is_nan() {
                // Towards a flat zero the steps can shrink to nothing without ever crossing it.
                let is_inside = *self.within.start() < x && x < *self.within.end();
                return if is_inside && !near.1.is_nan() { Ok(x) } else { Err(x) };
            }
            let far = (x, f(x));
            if (far.1 > 0.0) != (near.1 > 0.0) {
                return Ok(self.close_in(f, far, near));
            }
            // Aim a little past the secant's zero, so that the next point is likely to cross it.
            let growth = 1.2 * far.1 / (near.1 - far.1);
            step *= if growth > 0.0 { growth.clamp(0.5, 8.0) } else { 4.0 };
            near = far;
        }
        Ok(near.0)
    }

    /// Chandrupatla's method: inverse quadratic interpolation where that is safe, and bisection elsewhere.
    fn close_in(&self, mut f: impl FnMut(f64) -> f64, mut newest: (f64, f64), mut across: (f64, f64)) -> f64 {
        let mut fraction = newest.1 / (newest.1 - across.1);
        loop {
            let best = if newest.1.abs() < across.1.abs() { newest } else { across };
            let least = (0.5 * self.tolerance + 2.0 * f64::EPSILON * best.0.abs()) / (across.0 - newest.0).abs();
            if best.1 == 0.0 || least >= 0.5 {
                return best.0;
            }
            let fraction_used = if fraction.is_nan() { 0.5 } else { fraction.clamp(least, 1.0 - least) };
            let x = newest.0 + fraction_used * (across.0 - newest.0);
            let tried = (x, f(x));
            let dropped =
                if (tried.1 > 0.0) == (newest.1 > 0.0) { newest } else { std::mem::replace(&mut across, newest) };
            newest = tried;
            let ((a, fa), (b, fb), (c, fc)) = (newest, across, dropped);
            let (run, rise) = ((a - b) / (c - b), (fa - fb) / (fc - fb));
            fraction = if rise * rise < run && (1.0 - rise).powi(2) < 1.0 - run {
                fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
            } else {
                0.5
            };
        }
    }

    /// The lowest point of a function with one valley, and its value there. It may be an end of the range.
    pub fn minimum(&self, mut f: impl FnMut(f64) -> f64) -> (f64, f64) {
        let mut at = |x: f64| (self.confine(x), f(self.confine(x)));
        let mut best = at(self.start);
        let mut step = if best.0 < *self.within.end() { self.step } else { -self.step };
        let mut behind = at(best.0 + step);
        if behind.1 < best.1 {
            std::mem::swap(&mut best, &mut behind);
        } else {
            step = -step;
        }
        let mut ahead = at(best.0 + step);
        while ahead.1 < best.1 {
            step *= 2.0;
            (behind, best) = (best, ahead);
            ahead = at(best.0 + step);
        }
        let (mut low, mut high) = if behind.0 < ahead.0 { (behind, ahead) } else { (ahead, behind) };
        let (mut second, mut third) = if low.1 < high.1 { (low, high) } else { (high, low) };
        let mut moves = [f64::INFINITY; 2];
        let least = 0.25 * self.tolerance + 4.0 * f64::EPSILON * best.0.abs();
        // Brent's method: parabolas through the three best points while the moves shrink, and golden sections otherwise.
        while high.0 - low.0 > 4.0 * least {
            let (r, q) = ((best.0 - second.0) * (best.1 - third.1), (best.0 - third.0) * (best.1 - second.1));
            let parabola = ((best.0 - third.0) * q - (best.0 - second.0) * r) / (2.0 * (r - q));
            let longer_side = if high.0 - best.0 > best.0 - low.0 { high.0 - best.0 } else { low.0 - best.0 };
            let is_inside = low.0 + least < best.0 + parabola && best.0 + parabola < high.0 - least;
            let shift = match parabola.abs() {
                size if size < least && moves[1] > least => least.copysign(longer_side),
                size if is_inside && size >= least && size < 0.5 * moves[1] => parabola,
                _ => 0.382 * longer_side,
            };
            moves = [shift.abs(), moves[0]];
            let tried = at(best.0 + shift);
            if tried.1 < best.1 {
                *(if shift > 0.0 { &mut low } else { &mut high }) = best;
                (third, second, best) = (second, best, tried);
            } else {
                *(if shift > 0.0 { &mut high } else { &mut low }) = tried;
                if tried.1 < second.1 {
                    (third, second) = (second, tried);
                } else if tried.1 < third.1 {
                    third = tried;
                }
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SEARCH: Search = Search { start: 0.0, step: 1.0, within: -50.0..=50.0, tolerance: 1e-12 };

    #[test]
    fn finds_a_root_or_the_nearest_end() {
        assert!((SEARCH.root(|x| x.exp() - 1e9).unwrap() - 1e9_f64.ln()).abs() < 1e-12);
        assert!((SEARCH.root(|x| (x + 7.0).powi(3)).unwrap() + 7.0).abs() < 1e-11);
        assert_eq!(SEARCH.root(|x| x - 60.0), Err(50.0));
        assert_eq!(SEARCH.root(f64::exp), Err(-50.0));
    }

    #[test]
    fn finds_a_minimum_inside_or_at_an_end() {
        assert!((SEARCH.minimum(|x| x.exp() - 20.0 * x).0 - 20_f64.ln()).abs() < 1e-7);
        assert!((SEARCH.minimum(|x| (x + 31.0).abs()).0 + 31.0).abs() < 1e-11);
        assert_eq!(SEARCH.minimum(|x| -x).0, 50.0);
    }
}
