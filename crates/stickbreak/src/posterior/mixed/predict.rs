//! The expected outcome of rows that were not fitted, in units that were or in new ones.

use foldhash::HashMap;

use super::{Unit, latent_values, new_value};
use crate::data::Dataset;
use crate::numerics::random::{normal, stream};
use crate::posterior::interval::Interval;
use crate::sampler::Monitor;
use crate::table::Table;
use crate::{Error, Record, Result};

const DRAWS: usize = 1_000;
/// Units and rows that are worked on together, which bounds the memory.
const BATCH: usize = 2_000;
/// The key of the random stream, apart from those of the chains, the units and the checks.
const PREDICTIONS: u64 = u64::MAX - 200;

/// For each row of `new`, whose outcomes are ignored: `id, known, mean, lower, upper`.
///
/// The interval is that of the row's expected outcome, which for a binomial row is a chance. A unit that the fit does
/// not know is drawn from the population. It has no prediction if it would need an intercept of its own.
pub fn predictions(fit: &Record, new: &Dataset, monitor: &dyn Monitor) -> Result<Table> {
    fit.check_finished()?;
    let (data, model, draws) = (fit.data(), fit.model(), fit.thinned(DRAWS));
    let places: HashMap<&String, usize> = data.ids.iter().flatten().zip(0..).collect();
    let fitted = |unit: usize| places.get(&new.ids.as_ref()?[unit]).copied();
    let (mut found, units) = (vec![[f64::NAN; 3]; new.observations.rows()], Vec::from_iter(0..new.units()));
    for batch in units.chunks(BATCH) {
        let known = data.subset(&batch.iter().filter_map(|&unit| fitted(unit)).collect::<Vec<_>>());
        let scorer = (known.observations.rows() > 0).then(|| fit.scorer(&known)).transpose()?;
        let random = &mut stream(fit.seed(), &[PREDICTIONS, batch[0] as u64]);
        let of_draw = |draw| scorer.as_ref().map_or(Vec::new(), |scorer| latent_values(&**scorer, draw, random));
        let (values, mut next): (Vec<_>, _) = (draws.iter().map(of_draw).collect(), 0..);
        for &unit in batch {
            let place = fitted(unit).and_then(|_| next.next());
            let own_rows: Vec<_> = place.iter().flat_map(|&place| known.rows_of(place)).collect();
            let mut terms = Vec::new();
            for (draw, values) in draws.iter().zip(&values) {
                let value = place.map_or_else(|| new_value(draw.populations[0], random), |place| values[place]);
                let [intercept, variance] = match (data.has_unit_intercepts(), place) {
                    (false, _) => [0.0; 2],
                    (true, None) => break,
                    (true, Some(_)) => Unit::new(&known, model, &draw.parameters, &own_rows).intercept(value),
                };
                terms.push([value, intercept + variance.sqrt() * normal(random)]);
            }
            for rows in new.rows_of(unit).filter(|_| !terms.is_empty()).collect::<Vec<_>>().chunks(BATCH) {
                if monitor.interrupted() {
                    return Err(Error::Interrupted);
                }
                let mut means = vec![Vec::with_capacity(terms.len()); rows.len()];
                for (draw, &[value, intercept]) in draws.iter().zip(&terms) {
                    let own = Unit::new(new, model, &draw.parameters, rows);
                    for (row, predictor) in own.predictors(value, intercept).enumerate() {
                        means[row].push(own.moments(row, predictor)[0]);
                    }
                }
                for (&row, means) in rows.iter().zip(means) {
                    let Interval { mean, lower, upper, .. } = Interval::at(fit.level(), means);
                    found[row] = [mean, lower, upper];
                }
            }
        }
    }
    let of_rows: Vec<usize> = (0..found.len()).map(|row| new.unit_of(row)).collect();
    let table =
        new.id_table().at_rows(&of_rows).with_counts("known", of_rows.iter().map(|&unit| fitted(unit).iter().len()));
    let column =
        |table: Table, (part, name): (usize, &str)| table.with_numbers(name, found.iter().map(|row| row[part]));
    Ok(["mean", "lower", "upper"].into_iter().enumerate().fold(table, column))
}
