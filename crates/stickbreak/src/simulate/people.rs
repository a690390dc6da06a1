//! The people of a multisite trial, a row each.

use crate::data::{Covariates, Dataset, Mixed, Nesting, OutcomeFamily, Slope, Structure};
use crate::numerics::random::{Random, normal};
use crate::table::Table;
use crate::{Result, limits, require};

/// The model that the rows come from.
const FORMULA: &str = "y ~ factor(site) + treated + pretest + (0 + treated | site)";
/// The standard deviation of the sites' own intercepts.
const INTERCEPT_SD: f64 = 0.5;
/// The coefficient of the pretest, which is standard normal.
const PRETEST: f64 = 0.5;

/// Every other person at a site is treated. A Gaussian outcome has a residual variance of 1.
pub(super) fn simulate(
    family: OutcomeFamily,
    effects: &[f64],
    sizes: &[usize],
    random: &mut Random,
) -> Result<Dataset> {
    let (people, kind): (usize, _) = (sizes.iter().sum(), family.kind());
    require!(people <= limits::UNITS, "this trial has {people} people; the limit is {}", limits::UNITS);
    let law = kind.law().expect("an outcome is not a test");
    let (mut sites, mut treated, mut pretests, mut numbers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (site, (effect, &size)) in (0..).zip(effects.iter().zip(sizes)) {
        let intercept = INTERCEPT_SD * normal(random);
        for person in 0..size {
            let (arm, pretest, mut row) = ((person % 2) as f64, normal(random), [0.0, 1.0]);
            let noise = if family == OutcomeFamily::Gaussian { normal(random) } else { 0.0 };
            law.replicate(&mut row, intercept + arm * effect + PRETEST * pretest + noise, random);
            numbers.extend(&row[..law.width()]);
            sites.push(site);
            treated.push(arm);
            pretests.push(pretest);
        }
    }
    let design = Covariates::from_numbers(&[("treated", &treated), ("pretest", &pretests)]);
    let (slope, covariates) = Slope::take(design, 0, true);
    let mixed = Some(Mixed { formula: FORMULA.into(), slope: Some(slope), ..Mixed::default() });
    let structure = Structure { nesting: Some(Nesting::new(sites)?), covariates, mixed, ..Structure::default() };
    Ok(Dataset { ids: None, observations: kind.observe(&numbers).expect("an outcome is not a test"), structure })
}

pub(super) fn table(data: &Dataset) -> Table {
    let rows = || 0..data.observations.rows();
    Table::default()
        .with_counts("site", rows().map(|row| data.unit_of(row) + 1))
        .with_counts("treated", rows().map(|row| data.loading_of(row) as usize))
        .with_numbers("pretest", rows().map(|row| data.covariates_of(row)[0]))
        .with_numbers("y", rows().map(|row| data.observations.row(row)[0]))
}
