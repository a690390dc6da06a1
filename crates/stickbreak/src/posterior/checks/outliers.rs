//! How far out each unit lies among the clusters that the other units form.
//!
//! A Dirichlet process explains any stray unit by giving it a cluster of its own, so the unit is first taken out of
//! its cluster, and the draws are weighted as if it had been left out of the fit.

use super::verdict::{Check, FALSE_ALARM, adjusted, list, two_sided};
use crate::Record;
use crate::data::Patterns;
use crate::data::laws::{Estimate, Law, Shortcut};
use crate::numerics::normal;
use crate::population::{Atom, PopulationDraw};
use crate::posterior::own;
use crate::words::{count, number};

/// The smallest tail that is told apart from none.
const TINY: f64 = 1e-300;

/// An observation's normal score under one kernel, and the variance of its rough estimate there.
///
/// For a count this is the signed root of the deviance, at the latent value that best reconciles it with the kernel.
pub(super) fn score(law: &dyn Law, row: &[f64], atom: &Atom) -> (f64, f64) {
    let [rough, noise] = law.rough(row);
    let spread = atom.variance + noise;
    if law.shortcut() == Some(Shortcut::Normal) {
        return ((rough - atom.mean) / spread.sqrt(), spread);
    }
    // The distance from `mean` to the mode under a kernel with this variance.
    let climb = |mean: f64, variance: f64| {
        let mut shift = (rough - mean) * variance / (variance + noise);
        for _ in 0..50 {
            let [_, gradient, information] = law.curve(row, mean + shift);
            let step = (variance * gradient - shift) / (variance * information + 1.0);
            shift += step.clamp(-1.0, 1.0);
            if step * step < 1e-6 * variance.min(noise).max(1e-12) {
                break;
            }
        }
        shift
    };
    let (shift, is_at_an_end) = (climb(atom.mean, atom.variance), law.is_at_an_end(row));
    let [height, gradient, information] = law.curve(row, atom.mean + shift);
    let peak = if is_at_an_end { -law.ln_constant(row) } else { law.curve(row, rough + climb(rough, 1e12 * noise))[0] };
    let penalty = if atom.variance > 0.0 { shift * shift / atom.variance } else { 0.0 };
    let deviance = (2.0 * (peak - height) + penalty).max(0.0);
    // The root overstates a count at the end of its range, whose tail is simply half of its own chance.
    let chance = (-0.5 * deviance).exp() / (1.0 + atom.variance * information).sqrt();
    let distance = if is_at_an_end && chance > TINY { normal::quantile(0.5 * chance) } else { deviance.sqrt() };
    (distance.copysign(gradient), spread)
}

/// One unit's normal score. NaN if there are no other units.
fn unit_score<'a>(law: &dyn Law, row: &[f64], offset: f64, draws: impl Iterator<Item = &'a PopulationDraw>) -> f64 {
    let (mut below, mut above) = (0.0, 0.0);
    let mut scores = Vec::new();
    for draw in draws {
        scores.clear();
        scores.extend(draw.atoms.iter().take(draw.sizes.len()).map(|atom| {
            let (z, spread) = score(law, row, &Atom { mean: atom.mean + offset, ..*atom });
            (z, atom.weight * (-0.5 * z * z).exp() / spread.sqrt())
        }));
        let own = (0..scores.len()).max_by(|&a, &b| scores[a].1.total_cmp(&scores[b].1));
        let others = |cluster: usize| f64::from(draw.sizes[cluster]) - f64::from(Some(cluster) == own);
        let density = scores.iter().map(|(_, density)| density).sum::<f64>().max(1e-200);
        for (cluster, &(z, _)) in scores.iter().enumerate() {
            let (far, weight) = (normal::cdf(-z.abs()), others(cluster) / density);
            below += weight * if z < 0.0 { far } else { 1.0 - far };
            above += weight * if z < 0.0 { 1.0 - far } else { far };
        }
    }
    let tail = below.min(above) / (below + above);
    if tail.is_nan() { tail } else { normal::quantile(tail.max(TINY)).copysign(below - above) }
}

pub(super) fn check(fit: &Record) -> Check {
    let (data, patterns) = (fit.data(), Patterns::identical(fit.data()));
    // The more units there are, the less one draw differs from the next.
    let draws: Vec<_> = fit.some_draws((20_000 / patterns.len()).clamp(12, 400)).map(|draw| draw.1).collect();
    let own = own::estimates(fit, data);
    let of_unit = |&unit: &usize| {
        let (own, draws) = (own[unit], draws.iter().map(|populations| &populations[data.group_of(unit)]));
        match data.kind().law().filter(|_| data.structure.nesting.is_none()) {
            Some(law) => unit_score(law, data.observations.row(unit), own.offset + data.offset_of(unit), draws),
            None => unit_score(&Estimate, &[own.residual, own.noise], 0.0, draws),
        }
    };
    let of_pattern: Vec<f64> = patterns.examples.iter().map(of_unit).collect();
    let z: Vec<f64> = patterns.spread(&of_pattern).collect();
    let p: Vec<f64> = z.iter().map(|&z| adjusted(two_sided(z), data.units())).collect();
    let name = |unit: usize| data.ids.as_ref().map_or_else(|| (unit + 1).to_string(), |ids| ids[unit].clone());
    let describe = |&unit: &usize| format!("unit {} (z = {})", name(unit), number(z[unit]));
    let by_distance = |&a: &usize, &b: &usize| z[b].abs().total_cmp(&z[a].abs());
    let mut flagged: Vec<usize> = (0..z.len()).filter(|&unit| p[unit] < FALSE_ALARM).collect();
    flagged.sort_by(by_distance);
    let (units, named) = (count(z.len()), list(flagged.iter().map(describe)));
    let finding = match flagged.len() {
        0 => {
            let farthest = (0..z.len()).min_by(by_distance).as_ref().map(describe).unwrap_or_default();
            format!("None of the {units} units is an outlier. The farthest out is {farthest}.")
        }
        1 => format!("One of the {units} units lies far outside the population that the others form: {named}."),
        some => format!(
            "{} of the {units} units lie far outside the population that the others form: {named}.",
            count(some)
        ),
    };
    let flags = p.iter().map(|&p| usize::from(p < FALSE_ALARM));
    let table = data
        .id_table()
        .with_numbers("z", z)
        .with_numbers("p_adjusted", p.iter().copied())
        .with_counts("flagged", flags);
    Check { name: "outliers", flagged: flagged.len(), finding, tables: vec![("check_units", table)] }
}
