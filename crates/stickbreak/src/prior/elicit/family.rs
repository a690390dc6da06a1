//! Searches over the Gamma priors, with the fixed alphas as their edge.
//!
//! A member has a spread, 1 / shape, and a location, the log of its mean. Each search in two dimensions is a
//! bracketed search over the spread around one over the location, so it cannot wander off or fail to end.

use crate::numerics::solve::Search;
use crate::prior::alpha::{SHAPES, SIZES};
use crate::prior::{AlphaPrior, PriorLaw};

/// The priors for a number of units, and the location at which the last search ended.
pub(super) struct Family {
    units: usize,
    location: f64,
}

impl Family {
    pub fn new(units: usize, location: f64) -> Self {
        Self { units, location }
    }

    /// A family whose searches start from this prior, and that prior's spread.
    pub fn around(law: &PriorLaw) -> (Self, f64) {
        let spread = if let AlphaPrior::Gamma { shape, .. } = law.prior() { 1.0 / shape } else { 0.0 };
        (Self::new(law.units(), law.alpha_mean().ln()), spread)
    }

    fn member(&self, spread: f64, location: f64) -> PriorLaw {
        let prior = match 1.0 / spread {
            shape if shape > 1.001 * SHAPES[1] => AlphaPrior::Fixed(location.exp()),
            shape => AlphaPrior::Gamma { shape, rate: (shape.ln() - location).exp() },
        };
        PriorLaw::below(prior, self.units, f64::INFINITY)
    }

    fn locations(&self, spread: f64, tolerance: f64) -> Search {
        let within = if spread < 1e-3 { -40.0..=60.0 } else { -60.0..=-(2.0 * SIZES[0] * spread).ln() };
        Search { start: self.location, step: 0.1 * spread.min(self.location.abs()).max(1.0), within, tolerance }
    }

    /// The member with this spread that meets a condition, which must rise through zero with the location.
    pub fn meeting(&mut self, spread: f64, condition: impl Fn(&PriorLaw) -> f64) -> Option<PriorLaw> {
        const TOLERANCE: f64 = 1e-12;
        self.location = self.locations(spread, TOLERANCE).root(|x| condition(&self.member(spread, x))).ok()?;
        // Step to the side on which a bound holds.
        Some(self.member(spread, self.location + 2.0 * TOLERANCE))
    }

    /// The Gamma that meets two conditions. Where the first holds, the second must rise through zero with the spread.
    pub fn meeting_both(
        &mut self,
        spread: f64,
        first: impl Fn(&PriorLaw) -> f64,
        second: impl Fn(&PriorLaw) -> f64,
    ) -> Option<PriorLaw> {
        let within = 1e-3 - SHAPES[1].ln()..=-SHAPES[0].ln() - 1e-3;
        let search = Search { start: spread.ln(), step: 0.3, within, tolerance: 1e-10 };
        // A spread so wide that no rate can meet the first condition counts as too wide.
        let found = search.root(|x| self.meeting(x.exp(), &first).map_or(50.0, |law| second(&law).clamp(-50.0, 50.0)));
        self.meeting(found.ok()?.exp(), first)
    }

    /// The member with this spread that has the least loss.
    pub fn best_located(&mut self, spread: f64, loss: impl Fn(&PriorLaw) -> f64) -> Option<PriorLaw> {
        let search = self.locations(spread, 1e-5);
        let (location, _) = search.minimum(|x| loss(&self.member(spread, x)));
        (*search.within.start() < location && location < *search.within.end()).then(|| {
            self.location = location;
            self.member(spread, location)
        })
    }

    /// The least loss over all spreads, given the way to choose a member with each. A tie goes to the fixed alpha.
    pub fn best(
        &mut self,
        spread: f64,
        choose: impl Fn(&mut Self, f64) -> Option<PriorLaw>,
        loss: impl Fn(&PriorLaw) -> f64,
    ) -> Option<PriorLaw> {
        const WIDEST: f64 = 16.0;
        let mut scored = |spread: f64| choose(self, spread).map(|law| (loss(&law), law));
        let search = Search { start: spread.ln_1p(), step: 0.2, within: 0.0..=WIDEST, tolerance: 1e-5 };
        let (place, _) = search.minimum(|x| scored(x.exp_m1()).map_or(f64::MAX, |(loss, _)| loss));
        let (least, inside) = scored(place.exp_m1()).filter(|(loss, _)| loss.is_finite() && place < WIDEST)?;
        Some(scored(0.0).filter(|(loss, _)| *loss <= least + 1e-10).map_or(inside, |(_, fixed)| fixed))
    }
}
