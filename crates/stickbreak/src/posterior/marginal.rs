//! A fit as it looks to someone who knows nobody's group or covariates.

use crate::data::{Dataset, Patterns, Structure};
use crate::measurement::Parameters;
use crate::model::Model;
use crate::population::{Atom, PopulationDraw, law};
use crate::prior::WeightPrior;
use crate::record::{Chain, Record};
use crate::{Result, require};

/// The draws that are kept, and the units whose covariates stand for those of a group.
const DRAWS: usize = 800;
const UNITS: usize = 1_000;
/// The part that covariates add is taken as a mixture of at most this many normals, and of fewer among many groups.
const PIECES: usize = 8;

/// Values as a mixture: exactly if few are distinct, and otherwise as equal runs with their means and variances.
fn pieces(mut values: Vec<f64>, most: usize) -> Vec<Atom> {
    values.sort_unstable_by(f64::total_cmp);
    let mut runs: Vec<_> = values.chunk_by(|a, b| a == b).take(PIECES + 1).collect();
    if runs.len() > PIECES {
        runs = values.chunks(values.len().div_ceil(most)).collect();
    }
    let piece = |run: &[f64]| {
        let points: Vec<_> = run.iter().map(|&mean| Atom { weight: 1.0, mean, variance: 0.0 }).collect();
        let (mean, variance) = law::moments(&points);
        Atom { weight: run.len() as f64 / values.len() as f64, mean, variance }
    };
    runs.into_iter().map(piece).collect()
}

/// The same posterior for the units of one group, or for all, with one population: that of their whole latent values.
///
/// Its density is the whole population's, and its scores rest on a unit's own data alone. One group's items carry its
/// departures. The draws are thinned and have no partition, so the record serves only to be summarised.
pub fn without_structure(fit: &Record, group: Option<usize>) -> Result<Record> {
    fit.check_finished()?;
    let (data, members) = (fit.data(), fit.data().group_members());
    require!(data.structure.nesting.is_none(), "nested rows cannot be taken without their units");
    let chosen: Vec<usize> = group.map_or_else(|| (0..members.len()).collect(), |group| vec![group]);
    let mut bare = match group {
        Some(group) => Dataset {
            ids: data.ids.as_ref().map(|ids| members[group].iter().map(|&unit| ids[unit].clone()).collect()),
            ..data.subset(&members[group])
        },
        None => Dataset { ids: data.ids.clone(), ..data.observations.clone().into() },
    };
    bare.structure = Structure::default();
    let mut model = Model { weights: WeightPrior::OneAtom, coefficients: Vec::new(), ..fit.model().clone() };
    model.test.iter_mut().for_each(|test| (test.dif, test.scale) = (None, None));
    let (units, record) = (bare.units() as f64, Record::new(bare, fit.options().clone(), model)?);

    let sorted: Vec<_> = Patterns::of_rows(data).sorted_units().collect();
    let examples: Vec<Vec<usize>> = (sorted.chunk_by(|&a, &b| data.group_of(a) == data.group_of(b)))
        .map(|own| own.iter().copied().skip(own.len().div_ceil(UNITS) / 2).step_by(own.len().div_ceil(UNITS)).collect())
        .collect();
    let mut chains = vec![Chain::default(); fit.chains().len()];
    let draws = fit.some_draws(DRAWS.next_multiple_of(chains.len()));
    let length = draws.len() / chains.len();
    let likelihood = fit.variables().iter().position(|name| name == "log_likelihood").unwrap_or_default();
    for (index, (values, populations)) in draws.enumerate() {
        let (parameters, mut atoms) = (fit.layout().parameters(values), Vec::new());
        for &group in &chosen {
            let offset = |&unit: &usize| fit.model().offset(data.covariates_of(unit), &parameters.coefficients);
            for piece in
                pieces(examples[group].iter().map(offset).collect(), (4 * PIECES / chosen.len()).clamp(1, PIECES))
            {
                let share = piece.weight * members[group].len() as f64 / units;
                let moved = |atom: &Atom| Atom {
                    weight: share * atom.weight,
                    mean: atom.mean + piece.mean,
                    variance: atom.variance + piece.variance,
                };
                atoms.extend(populations[group].atoms.iter().filter(|atom| atom.weight > 1e-6).map(moved));
            }
        }
        let items = group.map_or_else(|| parameters.items.clone(), |group| parameters.items_of(group));
        let (drawn, chain) =
            ([PopulationDraw { atoms, sizes: Vec::new(), base: populations[0].base }], &mut chains[index / length]);
        record.layout().write(
            (&drawn, &[0.0]),
            values[likelihood],
            &Parameters { items, ..Parameters::default() },
            &mut chain.values,
        );
        chain.populations.extend(drawn);
    }
    record.with_draws(chains, fit.health())
}
