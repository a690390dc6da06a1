//! The groups and the covariate of a simulated test.

use super::Design;
use crate::data::{Covariates, Factor, Structure};
use crate::measurement::{Departure, Item};
use crate::numerics::random::{Random, normal};
use crate::table::Table;
use crate::{Result, require};

/// One item in this many is biased.
const BIASED_EVERY: usize = 5;

pub(super) fn check(design: &Design) -> Result<()> {
    let is_sound = [design.gap, design.coefficient, design.shift].iter().flatten().all(|value| value.abs() <= 20.0);
    require!(is_sound, "a gap, a coefficient and a shift must each lie within 20 of zero");
    require!(design.shift.is_none() || design.gap.is_some(), "a shift needs two groups, so give their gap too");
    Ok(())
}

/// Makes the first half of the people a standard normal reference group, moves the rest, and adds the covariate's part.
pub(super) fn structure(design: &Design, abilities: &mut [f64], random: &mut Random) -> Structure {
    let (mut structure, half) = (Structure::default(), abilities.len() / 2);
    if let Some(gap) = design.gap {
        abilities[..half].fill_with(|| normal(random));
        abilities[half..].iter_mut().for_each(|ability| *ability += gap);
        let codes = (0..abilities.len()).map(|person| u32::from(person >= half)).collect();
        structure.groups = Some(Factor { column: "group".into(), levels: vec!["a".into(), "b".into()], codes });
    }
    if let Some(coefficient) = design.coefficient {
        let values: Vec<f64> = abilities.iter().map(|_| normal(random)).collect();
        abilities.iter_mut().zip(&values).for_each(|(ability, value)| *ability += coefficient * value);
        structure.covariates = Some(Covariates::from_numbers(&[("x", &values)]));
    }
    structure
}

/// The items as the second group meets them.
pub(super) fn biased(items: &[Item], shift: f64) -> Vec<Item> {
    let shift_of = |index: usize| if index % BIASED_EVERY == BIASED_EVERY - 1 { shift } else { 0.0 };
    items
        .iter()
        .enumerate()
        .map(|(index, item)| Departure { shift: shift_of(index), ln_ratio: 0.0 }.apply(item))
        .collect()
}

/// Appends `group` and `x`, where there are such.
pub(super) fn with_columns(mut table: Table, structure: &Structure) -> Table {
    if let Some(Factor { column, levels, codes }) = &structure.groups {
        table = table.with_text(column, codes.iter().map(|&code| &levels[code as usize]));
    }
    structure
        .covariates
        .iter()
        .fold(table, |table, covariates| table.with_numbers("x", covariates.values.iter().copied()))
}
