//! Units' latent values, likelihoods and cluster memberships under saved draws.

use fearless_simd::prelude::*;

use super::columns::Slice;
use super::{Direct, Reduction, arrange};
use crate::data::{Dataset, Patterns};
use crate::measurement::{Conditional, Draw, Parameters, Scorer};
use crate::model::Model;
use crate::numerics::vector::{Block, LANES, exp, splat, vectorised};
use crate::population::Atom;

pub(crate) struct DirectScorer {
    /// Each group that has units here, with their rows.
    groups: Vec<(usize, Box<dyn Reduction>)>,
    patterns: Patterns,
    is_observed: bool,
}

/// One atom's part in the conditional laws of eight patterns.
#[derive(Clone, Copy, Default)]
struct Component {
    mass: Block,
    mean: Block,
    variance: Block,
}

/// One pattern's conditional law: a mixture over the atoms, moved by the part that its covariates add.
pub(crate) struct OverAtoms<'a> {
    direct: &'a Direct,
    place: usize,
    offset: f64,
    is_observed: bool,
    atoms: &'a [Atom],
    components: &'a [Component],
    total: f64,
    ln_scale: f64,
}

impl OverAtoms<'_> {
    /// The chance of belonging to each atom, in an order that is the same for all patterns of a group.
    pub fn memberships(&self) -> impl Iterator<Item = f64> {
        self.components.iter().map(|component| component.mass.0[self.place % LANES] / self.total)
    }
}

impl Conditional for OverAtoms<'_> {
    fn moments(&self) -> (f64, f64) {
        if self.is_observed {
            return (self.direct.rough_at(self.place)[0] + self.offset, 0.0);
        }
        let lane = self.place % LANES;
        let average = |value: &dyn Fn(&Component) -> f64| {
            self.components.iter().map(|component| component.mass.0[lane] * value(component)).sum::<f64>() / self.total
        };
        let mean = average(&|component| component.mean.0[lane]);
        (mean + self.offset, average(&|component| component.variance.0[lane] + (component.mean.0[lane] - mean).powi(2)))
    }

    /// The level picks the atom, and what is left of it picks the value.
    fn sample(&self, levels: &mut [f64]) {
        let (mut atom, mut passed, lane) = (0, 0.0, self.place % LANES);
        let mass = |atom: usize| self.components[atom].mass.0[lane];
        for level in levels {
            while atom + 1 < self.atoms.len() && passed + mass(atom) < *level * self.total {
                passed += mass(atom);
                atom += 1;
            }
            *level = ((*level * self.total - passed) / mass(atom)).clamp(1e-12, 1.0 - 1e-12);
            let (Atom { mean, variance, .. }, component) = (self.atoms[atom], &self.components[atom]);
            // Point masses must tie exactly, whatever the rounding.
            let moments =
                if variance == 0.0 { [mean, 0.0] } else { [component.mean.0[lane], component.variance.0[lane]] };
            self.direct.quantiles(self.place, [mean, variance], moments, std::slice::from_mut(level));
            *level += self.offset;
        }
    }
}

impl DirectScorer {
    /// The scorer of anything but a test.
    pub fn new(data: &Dataset, model: &Model) -> Self {
        let patterns = Patterns::identical(data);
        let mut counts = &patterns.counts[..];
        let of_group = |units: &[usize]| {
            let counts = counts.split_off(..units.len()).unwrap_or_default();
            (data.group_of(units[0]), arrange(data, &model.coefficients, (units, counts), 0.0))
        };
        let groups = patterns.examples.chunk_by(|&a, &b| data.group_of(a) == data.group_of(b)).map(of_group).collect();
        Self { groups, patterns, is_observed: data.is_observed() }
    }

    /// For each pattern: the estimate from its own rows alone of what its covariates leave, the variance of that, and
    /// what its covariates add.
    pub fn own_estimates(&self, parameters: &Parameters) -> Vec<[f64; 3]> {
        let mut found = Vec::with_capacity(self.patterns.len());
        for (_, rows) in &self.groups {
            let reduced = rows.reduced(parameters);
            let of_unit =
                |(unit, [estimate, noise, _]): (usize, [f64; 3])| [estimate, noise, rows.unit_offset(unit, parameters)];
            found.extend(reduced.rough().enumerate().map(of_unit));
        }
        found
    }

    /// Shows `visit` each pattern's conditional law, in order.
    pub fn visit(&self, draw: &Draw, mut visit: impl FnMut(usize, &OverAtoms)) {
        let (mut first, is_observed) = (0, self.is_observed);
        for (group, rows) in &self.groups {
            // In order of their means, the atoms make a level's value nearly monotone, which stratified levels need.
            let mut atoms = draw.populations[*group].to_vec();
            atoms.sort_by(|a, b| a.mean.total_cmp(&b.mean));
            let (direct, mut components) = (&*rows.reduced(&draw.parameters), vec![Component::default(); atoms.len()]);
            let has_offsets = !draw.parameters.coefficients.is_empty();
            for slice in direct.slices(draw.populations[*group]) {
                for (block, ln_scales) in slice.blocks.clone().zip(&slice.ln_scales) {
                    let totals = vectorised!(simd => fill(simd, &slice, block, &atoms, &mut components));
                    for (lane, place) in (block * LANES..direct.len()).take(LANES).enumerate() {
                        let offset = if has_offsets { rows.unit_offset(place, &draw.parameters) } else { 0.0 };
                        let (total, ln_scale, atoms, components) =
                            (totals.0[lane], ln_scales.0[lane], &atoms, &components);
                        let law = OverAtoms { direct, place, offset, is_observed, atoms, components, total, ln_scale };
                        visit(first + place, &law);
                    }
                }
            }
            first += rows.len();
        }
    }
}

#[inline(always)]
fn fill<S: Simd>(simd: S, slice: &Slice, block: usize, atoms: &[Atom], components: &mut [Component]) -> Block {
    let (ln_scale, mut totals) = (slice.ln_scales[block - slice.blocks.start].load(simd), Block::ZERO);
    for (atom, component) in atoms.iter().zip(components) {
        let integral = slice.direct.integral::<S, false>(block, splat(simd, atom.mean), splat(simd, atom.variance));
        component.mass.store(exp(integral.exponent - ln_scale) * integral.factor * atom.weight);
        component.mean.store(integral.pair[0]);
        component.variance.store(integral.pair[1]);
        totals.add(component.mass.load(simd));
    }
    totals
}

impl Scorer for DirectScorer {
    fn patterns(&self) -> &Patterns {
        &self.patterns
    }

    fn conditionals(&self, draw: &Draw, visit: &mut dyn FnMut(usize, &dyn Conditional)) {
        self.visit(draw, |pattern, conditional| visit(pattern, conditional));
    }

    fn ln_likelihoods(&self, draw: &Draw) -> Vec<f64> {
        let mut of_pattern = Vec::with_capacity(self.patterns.len());
        self.visit(draw, |_, law| {
            of_pattern.push(law.total.ln() + law.ln_scale + law.direct.ln_constants.0[law.place])
        });
        let mut rest = &mut of_pattern[..];
        for (_, rows) in &self.groups {
            rows.add_pooled_parts(&draw.parameters, rest.split_off_mut(..rows.len()).unwrap_or_default());
        }
        self.patterns.spread(&of_pattern).collect()
    }
}
