//! The unused columns by which units could be grouped, for the check that they are not.

use stickbreak::{data::Nesting, posterior::checks::Grouping};

use crate::{CommonColumns, Sheet, number, structure::Labels};

/// Past these, the levels would take more room than the data.
const MOST_COLUMNS: usize = 50;
const MOST_ROWS: usize = 100_000;
/// The fewest units that must share a level with an earlier one.
const LEAST_SHARED: usize = 4;

/// Those of these columns that hold labels or whole numbers, are the same in all rows of a unit, and repeat.
pub(super) fn among(
    sheet: &Sheet,
    options: &CommonColumns,
    columns: impl Iterator<Item = usize>,
    rows: &[usize],
    nesting: Option<&Nesting>,
) -> Vec<Grouping> {
    let grouping = |column: usize| {
        let cells = sheet.cells(column).labelled();
        let values: Option<Vec<f64>> = cells.levels().filter(|cell| !cell.is_missing()).map(number::lenient).collect();
        if values.iter().flatten().any(|value| value.fract() != 0.0) {
            return None;
        }
        let labels = Labels::levels(sheet, column, options);
        let filled: Vec<usize> = rows.iter().copied().filter(|&row| !labels.lacks(row)).collect();
        let factor = labels.factor_in_order(&filled).ok()?;
        let (mut levels, mut codes) = (factor.codes.iter().copied(), Vec::new());
        for (place, &row) in rows.iter().enumerate() {
            let code = if labels.lacks(row) { None } else { levels.next() };
            match codes.get(nesting.map_or(place, |nesting| nesting.unit_of_row()[place] as usize)) {
                Some(&earlier) if earlier != code => return None,
                Some(_) => {}
                None => codes.push(code),
            }
        }
        let is_shared = factor.levels.len() > 1 && codes.iter().flatten().count() >= factor.levels.len() + LEAST_SHARED;
        let is_quantity = values.is_some() && cells.declared_levels().is_empty();
        is_shared.then_some(Grouping { column: factor.column, is_quantity, codes })
    };
    columns.filter(|_| rows.len() <= MOST_ROWS).filter_map(grouping).take(MOST_COLUMNS).collect()
}
