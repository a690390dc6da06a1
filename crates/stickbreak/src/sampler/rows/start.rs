//! Starting points that are read from the rough estimates.

use super::{Rows, estimates, sorted_estimates};
use crate::defaults::DataScale;
use crate::measurement::Parameters;
use crate::measurement::direct::BLANK;
use crate::numerics::random::{Random, normal};
use crate::population::{Atom, Base, Widths, law, update_base};
use crate::record::Health;
use crate::sampler::parts::ChainState;
use crate::sampler::starts;

/// Updates of the base measure given the first atoms.
const SETTLING: usize = 30;

/// The atom of some estimates, as the share of so many units. Its variance is what their errors leave, if anything.
fn atom_of(members: &[[f64; 3]], units: f64) -> Atom {
    let count: f64 = members.iter().map(|row| row[2]).sum();
    let as_atom = |&[mean, noise, weight]: &[f64; 3]| Atom { weight, mean, variance: -noise };
    let (mean, variance) = law::moments(&members.iter().map(as_atom).collect::<Vec<_>>());
    let least_noise = members.iter().map(|row| row[1]).fold(f64::MAX, f64::min);
    Atom { weight: count / units, mean, variance: variance.max(0.3 * least_noise) }
}

/// A variance near this one that the base measure allows, for an atom of so many units.
fn allowed(variance: f64, members: f64, base: &Base) -> f64 {
    match (base.widths, base.strays) {
        (Widths::None, _) => 0.0,
        (_, Some(strays)) => variance.clamp(2.0 * strays.variances[0], 0.5 * strays.variances[1]),
        (Widths::InverseGamma { shape, scale }, None) => (0.5 * members * variance + scale) / (0.5 * members + shape),
        (Widths::HalfNormal { mean_square }, None) => variance.max(1e-6 * mean_square),
    }
}

impl Rows<'_> {
    pub(super) fn starting_state(&self, chain: usize, random: &mut Random) -> ChainState<Parameters> {
        let mut own = self.rough.clone();
        // The rows of a mixed model fix their spread so well that a start far from it would only waste warm-up.
        let (data, luck) = (self.record.data(), normal(random));
        let reach = if data.structure.mixed.is_some() { 3.0 / (data.observations.rows() as f64).sqrt() } else { 0.3 };
        own.residual_sds_mut().iter_mut().for_each(|spread| *spread *= (reach.min(0.3) * luck).exp());
        let curves: Vec<_> = self.rows.iter().map(|rows| rows.reduced(&own)).collect();
        let scale = DataScale::of(curves.iter().flat_map(|curves| estimates(curves)).collect());
        let prior = self.base_prior().expect("only a test can have a known population");
        let mut hyper = match prior.unknowns() {
            0 => [0.0; 3],
            _ => [
                scale.centre + 0.5 * scale.spread * normal(random),
                scale.spread.ln() + 0.5 * normal(random),
                normal(random),
            ],
        };
        let mut atoms = Vec::new();
        for (group, (curves, law)) in curves.iter().zip(self.record.weight_laws()).enumerate() {
            let units: f64 = estimates(curves).map(|row| row[2]).sum();
            let mut own: Vec<Atom> = match self.partition.as_ref().filter(|_| law.has_clusters()) {
                Some(partition) => {
                    let mut members: Vec<_> = partition[group].iter().zip(curves.rough()).collect();
                    members.retain(|member| member.1[1] < BLANK);
                    members.sort_by_key(|member| member.0);
                    let estimates =
                        |cluster: &[(&usize, [f64; 3])]| cluster.iter().map(|member| member.1).collect::<Vec<_>>();
                    members.chunk_by(|a, b| a.0 == b.0).map(|cluster| atom_of(&estimates(cluster), units)).collect()
                }
                None => starts::runs(&sorted_estimates(curves), chain, law)
                    .into_iter()
                    .map(|run| atom_of(run, units))
                    .collect(),
            };
            for atom in &mut own {
                atom.variance = allowed(atom.variance, atom.weight * units, &prior.base(&hyper));
                atom.mean += (atom.variance / (atom.weight * units)).sqrt() * normal(random);
            }
            atoms.push(own);
        }
        for _ in 0..SETTLING * usize::from(prior.unknowns() > 0) {
            hyper = update_base(prior.as_ref(), hyper, &atoms.concat(), random);
        }
        let populations = atoms.into_iter().zip(self.record.weight_laws());
        let populations = populations.map(|(atoms, law)| starts::population(atoms, law, hyper, random)).collect();
        ChainState { sweeps: 0, populations, own, health: Health::default() }
    }
}
