//! Closer nodes near the steep steps of an integrand.

use std::f64::consts::PI;

use super::{STRETCH, Span};

/// A pole that lies this many nodes off the real line costs the rule about exp(-2 pi CLEARANCE), or 2e-9.
const CLEARANCE: f64 = 3.2;
/// The nodes over which a pinch's spacing grows by a factor of e.
const PINCH_WIDTH: f64 = 2.9;

/// A logistic step in the integrand. It has poles at `place`, pi over `slope` off the real line.
#[derive(Debug, Clone, Copy)]
pub struct Edge {
    /// Where it is half way up.
    pub place: f64,
    /// The slope of its logit.
    pub slope: f64,
}

/// A map that magnifies by `gain` at one point, and only shifts what is far from it.
///
/// It is conformal on a strip with two slits, so that it moves poles off the real line at the cost of very few nodes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pinch {
    at: f64,
    gain: f64,
}

impl Pinch {
    /// Where a point goes, and what becomes of a short length there.
    pub fn apply(&self, (point, length): (f64, f64)) -> (f64, f64) {
        let distance = (point - self.at) / PINCH_WIDTH;
        if distance.abs() > 40.0 {
            return (point + PINCH_WIDTH * self.gain.ln() * distance.signum(), length);
        }
        let magnified = self.gain * distance.sinh();
        let cosh = (1.0 + magnified * magnified).sqrt();
        let magnification = (self.gain * self.gain + magnified * magnified).sqrt() / cosh;
        (self.at + PINCH_WIDTH * (magnified.abs() + cosh).ln().copysign(distance), length * magnification)
    }

    pub fn inverse(&self) -> Self {
        Self { gain: self.gain.recip(), ..*self }
    }
}

impl Span {
    /// The position of a place, by Newton's method from the outside.
    fn position(&self, place: f64) -> f64 {
        let even = (place - self.centre) / self.spacing;
        let start = even.abs().min(self.doubling() + STRETCH * (even.abs() / STRETCH).ln_1p()).copysign(even);
        (0..6).fold(start, |position, _| {
            let (found, spacing) = self.place(position);
            position - (found - place) / spacing
        })
    }

    /// The pinches that give each edge its clearance, in the order in which they turn positions into node numbers.
    pub(super) fn pinches(&self, edges: impl Iterator<Item = Edge>) -> Vec<Pinch> {
        let may_be_too_steep = |edge: &Edge| {
            let past_core = (edge.place - self.centre).abs() - self.reach;
            past_core < self.reach && edge.slope * (1.25 * self.spacing + past_core.max(0.0) / STRETCH) * CLEARANCE > PI
        };
        let mut edges: Vec<_> = edges.filter(may_be_too_steep).collect();
        edges.sort_by(|a, b| b.slope.total_cmp(&a.slope));
        let mut pinches: Vec<Pinch> = Vec::new();
        for edge in edges {
            let position = self.position(edge.place);
            let unpinched = (position, PI / (edge.slope * self.place(position).1));
            let (at, clearance) = pinches.iter().fold(unpinched, |pole, pinch| pinch.apply(pole));
            if clearance < CLEARANCE {
                pinches.push(Pinch { at, gain: (CLEARANCE / PINCH_WIDTH).sin() / (clearance / PINCH_WIDTH).sin() });
            }
        }
        pinches
    }
}
