//! `score` on a table that has covariates or groups but no outcomes: where new units like these would fall.

use stickbreak::{Record, posterior::regression, table::Table};
use stickbreak_io::Places;

/// The draws behind each interval for a new unit, within a bound on the draws for all rows together.
const DRAWS: [usize; 2] = [100, 2_000];
const ALL_DRAWS: usize = 1_000_000;

/// One row per place: `id, centre, centre_lower, centre_upper, prediction_lower, prediction_upper`, and the same on
/// the natural scale.
pub(crate) fn table(fit: &Record, Places { ids, structure }: &Places) -> Table {
    let place = |row: usize| {
        let covariates = structure.covariates.as_ref().map_or(&[][..], |covariates| covariates.row(row));
        (covariates, structure.groups.as_ref().map(|groups| groups.codes[row] as usize))
    };
    let places: Vec<_> = (0..ids.len()).map(place).collect();
    let found = regression::predictions(fit, &places, (ALL_DRAWS / ids.len()).clamp(DRAWS[0], DRAWS[1]));
    let names: Vec<&str> = found.columns().iter().map(|(name, _)| name.as_str()).collect();
    Table::default()
        .with_text("id", ids)
        .with_columns_of(&found, names.iter().copied())
        .with_natural(fit.transform(), &names)
}
