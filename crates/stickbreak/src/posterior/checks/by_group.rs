//! Item fit within each group. Items that are shared can fit all the people together and none of the groups.

use super::verdict::{Check, FALSE_ALARM, adjusted, list};
use crate::Record;
use crate::posterior::{groups, marginal};
use crate::table::Table;
use crate::words::count;

/// `items` gives the table of item fit for a plain record.
pub(super) fn check(fit: &Record, items: impl Fn(&Record) -> Option<Table>) -> Option<Check> {
    let tests = Some(fit.data().group_names().len()).filter(|&groups| groups > 1)?;
    let of_group = |group| marginal::without_structure(fit, Some(group)).ok().and_then(|own| items(&own));
    let table = groups::stacked(fit, |group| of_group(group).unwrap_or_default());
    let p: Vec<f64> = table.numbers("p_adjusted")?.iter().map(|&p| adjusted(p, tests)).collect();
    let flags: Vec<bool> =
        table.numbers("flagged")?.iter().zip(&p).map(|(&flag, &p)| flag > 0.0 && p < FALSE_ALARM).collect();
    let (names, groups) = (table.text("item")?, table.text("group")?);
    let flagged: Vec<_> =
        (0..flags.len()).filter(|&row| flags[row]).map(|row| format!("{} in {}", names[row], groups[row])).collect();
    let advice = if fit.model().test.as_ref()?.dif.is_none() {
        " They may work differently between groups; a fit with dif shows how."
    } else {
        ""
    };
    let finding = match flagged.len() {
        0 => "No item misfits within a group.".into(),
        cases => {
            format!("Within groups, items misfit in {} cases: {}.{advice}", count(cases), list(flagged.iter().cloned()))
        }
    };
    let table = table
        .select(["group", "item", "rmsd"])
        .with_numbers("p_adjusted", p)
        .with_counts("flagged", flags.into_iter().map(usize::from));
    Some(Check { name: "groups", flagged: flagged.len(), finding, tables: vec![("check_groups", table)] })
}
