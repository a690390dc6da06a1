//! The bands between cuts: their shares of the population, each unit's chance of each, and how well units are placed.

use serde::Serialize;

use super::interval::Interval;
use super::shape;
use crate::Record;
use crate::population::law;
use crate::table::Table;
use crate::words::{percent, significant};

/// The draws behind the shares.
const DRAWS: usize = 4_000;

/// The band of a value, from 0. One that equals a cut is below it.
fn band(cuts: &[f64], value: f64) -> usize {
    cuts.partition_point(|&cut| cut < value)
}

/// With several cuts, appends `band`, in which `pm` lies, and `p_band_1` and so on, from each unit's chance of lying
/// above each cut.
pub(super) fn with_chances(units: Table, cuts: &[f64], above: &[Vec<f64>]) -> Table {
    let (Some(means), [_, _, ..]) = (units.numbers("pm"), cuts) else { return units };
    let bands: Vec<usize> = means.iter().map(|&mean| band(cuts, mean) + 1).collect();
    let rows = bands.len();
    (0..=cuts.len()).fold(units.with_counts("band", bands), |table, band| {
        let reaches = |unit: usize| band.checked_sub(1).map_or(1.0, |cut| above[cut][unit]);
        let passes = |unit: usize| above.get(band).map_or(0.0, |above| above[unit]);
        table
            .with_numbers(format!("p_band_{}", band + 1), (0..rows).map(|unit| (reaches(unit) - passes(unit)).max(0.0)))
    })
}

/// How well units are placed in bands by their posterior means.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Classification {
    /// The expected share of units that are placed in their true band.
    pub accuracy: f64,
    /// For each band, the units that are placed in it, and the expected share of them that belong there.
    #[serde(skip)]
    bands: Vec<(usize, f64)>,
}

impl Classification {
    /// From a table of units that was made with these cuts, of which there must be one.
    pub fn of(units: &Table, cuts: &[f64]) -> Option<Self> {
        let chances: Vec<Vec<f64>> = match (cuts, units.numbers("p_above")?) {
            ([], _) => return None,
            ([_], above) => vec![above.iter().map(|above| 1.0 - above).collect(), above.to_vec()],
            _ => (1..=cuts.len() + 1)
                .map(|band| Some(units.numbers(&format!("p_band_{band}"))?.to_vec()))
                .collect::<Option<_>>()?,
        };
        let mut sums = vec![(0, 0.0); chances.len()];
        for (unit, &mean) in units.numbers("pm")?.iter().enumerate() {
            let own = band(cuts, mean);
            sums[own] = (sums[own].0 + 1, sums[own].1 + chances[own][unit]);
        }
        let accuracy = sums.iter().map(|sum| sum.1).sum::<f64>() / units.rows() as f64;
        Some(Self { accuracy, bands: sums.into_iter().map(|(units, right)| (units, right / units as f64)).collect() })
    }

    /// Appends `units` and `accuracy` to a table with a row for each band.
    pub fn beside(&self, bands: Table) -> Table {
        bands
            .with_counts("units", self.bands.iter().map(|band| band.0))
            .with_numbers("accuracy", self.bands.iter().map(|band| band.1))
    }
}

/// One row per band of one group's population, or of all: `band, from, to, share, lower, upper`.
pub fn shares(fit: &Record, group: Option<usize>, cuts: &[f64]) -> Table {
    let below = |atoms: &[_]| {
        [0.0].into_iter().chain(cuts.iter().map(|&cut| law::cdf(atoms, cut).min(1.0))).chain([1.0]).collect()
    };
    let below: Vec<Vec<f64>> = shape::populations(fit, group, DRAWS).iter().map(|atoms| below(atoms)).collect();
    let share =
        |band: usize| Interval::at(fit.level(), below.iter().map(|below| (below[band + 1] - below[band]).max(0.0)));
    let shares: Vec<_> = (0..=cuts.len()).map(share).collect();
    let shown = || cuts.iter().copied();
    Table::default()
        .with_counts("band", 1..=shares.len())
        .with_numbers("from", [f64::NAN].into_iter().chain(shown()))
        .with_numbers("to", shown().chain([f64::NAN]))
        .with_numbers("share", shares.iter().map(|share| share.mean))
        .with_numbers("lower", shares.iter().map(|share| share.lower))
        .with_numbers("upper", shares.iter().map(|share| share.upper))
}

/// A table of [`shares`] as people read it: `band`, such as "400 to 475", and `share` with its interval.
pub fn in_words(bands: &Table) -> Option<Table> {
    let ends = |name: &str| bands.numbers(&format!("natural_{name}")).or(bands.numbers(name));
    let name = |(&from, &to): (&f64, &f64)| match [from, to].map(|end| (!end.is_nan()).then(|| significant(end, 6))) {
        [Some(from), Some(to)] => format!("{from} to {to}"),
        [Some(from), None] => format!("above {from}"),
        [None, to] => format!("up to {}", to.unwrap_or_default()),
    };
    let [shares, lower, upper] = [bands.numbers("share")?, bands.numbers("lower")?, bands.numbers("upper")?];
    let share = |row: usize| format!("{} ({} to {})", percent(shares[row]), percent(lower[row]), percent(upper[row]));
    let table = Table::default().with_text("band", ends("from")?.iter().zip(ends("to")?).map(name));
    Some(table.with_text("share", (0..bands.rows()).map(share)))
}
