//! Joint draws of the units' latent values, from which any contrast between units follows.

use std::collections::HashSet;

use crate::table::Table;
use crate::{Record, Result};

/// As many draws as the fit's presentation asks for: `.draw`, and `theta[ID]` for each unit.
///
/// Where identifiers repeat or are empty, every unit is known by its number instead.
pub fn joint(fit: &Record) -> Result<Option<Table>> {
    let Some(count @ 1..) = fit.options().presentation.unit_draws else { return Ok(None) };
    let data = fit.data();
    let values = super::plausible_values(fit, fit.scorer(data)?.as_ref(), count);
    let is_distinct =
        |ids: &&Vec<String>| ids.iter().filter(|id| !id.is_empty()).collect::<HashSet<_>>().len() == ids.len();
    let ids = data.ids.as_ref().filter(is_distinct);
    let with_unit = |table: Table, unit: usize| {
        let name = ids.map_or_else(|| format!("theta[{}]", unit + 1), |ids| format!("theta[{}]", ids[unit]));
        table.with_numbers(name, values.iter().map(|draw| draw[unit]))
    };
    Ok(Some((0..data.units()).fold(Table::default().with_counts(".draw", 1..=count), with_unit)))
}
