//! Units' latent values, likelihoods and cluster memberships under saved draws.

use fearless_simd::prelude::*;

use super::{Direct, Law, Slice, counts};
use crate::data::Observations;
use crate::measurement::{Conditional, Draw, Groups, Scorer};
use crate::numerics::normal;
use crate::numerics::vector::{Block, LANES, exp, vectorised};
use crate::population::Atom;

pub(crate) struct DirectScorer {
    direct: Direct,
    groups: Groups,
}

/// One atom's part in the conditional laws of eight groups.
#[derive(Clone, Copy, Default)]
struct Component {
    mass: Block,
    mean: Block,
    variance: Block,
}

/// One group's conditional law: a mixture over the atoms.
pub(crate) struct OverAtoms<'a> {
    law: Law,
    pair: [f64; 2],
    atoms: &'a [Atom],
    components: &'a [Component],
    lane: usize,
    total: f64,
    ln_scale: f64,
}

impl OverAtoms<'_> {
    /// The chance of belonging to each atom, in an order that is the same for all groups.
    pub fn memberships(&self) -> impl Iterator<Item = f64> {
        self.components.iter().map(|component| component.mass.0[self.lane] / self.total)
    }
}

impl Conditional for OverAtoms<'_> {
    fn moments(&self) -> (f64, f64) {
        if self.law == Law::Normal && self.pair[1] == 0.0 {
            return (self.pair[0], 0.0);
        }
        let average = |value: &dyn Fn(&Component) -> f64| {
            self.components.iter().map(|component| component.mass.0[self.lane] * value(component)).sum::<f64>()
                / self.total
        };
        let mean = average(&|component| component.mean.0[self.lane]);
        (mean, average(&|component| component.variance.0[self.lane] + (component.mean.0[self.lane] - mean).powi(2)))
    }

    /// The level picks the atom, and what is left of it picks the value.
    fn sample(&self, levels: &mut [f64]) {
        let (mut atom, mut passed) = (0, 0.0);
        let mass = |atom: usize| self.components[atom].mass.0[self.lane];
        for level in levels {
            while atom + 1 < self.atoms.len() && passed + mass(atom) < *level * self.total {
                passed += mass(atom);
                atom += 1;
            }
            *level = ((*level * self.total - passed) / mass(atom)).clamp(1e-12, 1.0 - 1e-12);
            let [mean, variance] =
                [self.components[atom].mean, self.components[atom].variance].map(|block| block.0[self.lane]);
            if self.law == Law::Normal || variance <= 0.0 {
                // Point masses must tie exactly, whatever the rounding.
                let is_point = self.atoms[atom].variance == 0.0;
                *level = if is_point {
                    self.atoms[atom].mean
                } else {
                    mean + variance.max(0.0).sqrt() * normal::quantile(*level)
                };
            } else {
                let kernel = [self.atoms[atom].mean, self.atoms[atom].variance];
                counts::quantiles(self.law, self.pair, kernel, [mean, variance], std::slice::from_mut(level));
            }
        }
    }
}

impl DirectScorer {
    /// The scorer of observations that are not responses.
    pub fn new(observations: &Observations) -> Self {
        let (direct, groups) = Direct::of(observations, 0.0).expect("a test has its own scorer");
        Self { direct, groups }
    }

    /// Shows `visit` each group's conditional law, in order.
    pub fn visit(&self, atoms: &[Atom], mut visit: impl FnMut(usize, &OverAtoms)) {
        // In order of their means, the atoms make a level's value nearly monotone, which stratified levels need.
        let mut sorted = atoms.to_vec();
        sorted.sort_by(|a, b| a.mean.total_cmp(&b.mean));
        let mut components = vec![Component::default(); sorted.len()];
        for slice in self.direct.slices(atoms) {
            for (block, ln_scales) in slice.blocks.clone().zip(&slice.ln_scales) {
                let totals = vectorised!(simd => fill(simd, &slice, block, &sorted, &mut components));
                for (lane, &pair) in self.direct.pairs[block * LANES..].iter().take(LANES).enumerate() {
                    let (law, total, ln_scale) = (self.direct.law, totals.0[lane], ln_scales.0[lane]);
                    visit(
                        block * LANES + lane,
                        &OverAtoms { law, pair, atoms: &sorted, components: &components, lane, total, ln_scale },
                    );
                }
            }
        }
    }
}

#[inline(always)]
fn fill<S: Simd>(simd: S, slice: &Slice, block: usize, atoms: &[Atom], components: &mut [Component]) -> Block {
    let (ln_scale, mut totals) = (slice.ln_scales[block - slice.blocks.start].load(simd), Block::ZERO);
    for (atom, component) in atoms.iter().zip(components) {
        let integral = slice.direct.integral(simd, block, atom.mean, atom.variance);
        component.mass.store(exp(integral.exponent - ln_scale) * integral.factor * atom.weight);
        component.mean.store(integral.mean);
        component.variance.store(integral.variance);
        totals.add(component.mass.load(simd));
    }
    totals
}

impl Scorer for DirectScorer {
    fn groups(&self) -> &Groups {
        &self.groups
    }

    fn conditionals(&self, draw: &Draw, visit: &mut dyn FnMut(usize, &dyn Conditional)) {
        self.visit(draw.atoms, |group, conditional| visit(group, conditional));
    }

    fn ln_likelihoods(&self, draw: &Draw) -> Vec<f64> {
        let mut of_group = Vec::with_capacity(self.groups.len());
        self.visit(draw.atoms, |group, law| {
            of_group.push(law.total.ln() + law.ln_scale + self.direct.ln_constant(group))
        });
        self.groups.spread(&of_group).collect()
    }
}
