//! How the default fit of effects does on simulated trials: the table in docs/effects.md.
//!
//! `cargo run --release -p stickbreak --example coverage [DATA_SETS [MOST_UNITS]]`

use rayon::prelude::*;
use stickbreak::numerics::random::stream;
use stickbreak::options::{Family, FitOptions, UnitOptions};
use stickbreak::posterior;
use stickbreak::simulate::{Design, Instrument, Kind};
use stickbreak::{Fit, Result, Silent};

const NEW_UNITS: usize = 20;

/// The share of units and of new units that their 95% intervals cover, whether the fit converged, its squared error,
/// its median informativeness and whether the centre's interval covers.
fn score(design: &Design, family: Family, seed: u64) -> Result<[f64; 6]> {
    let simulation = design.simulate(seed)?;
    let Instrument::Trial(trial) = &simulation.instrument else { unreachable!("the design is of a trial") };
    let mut options = FitOptions { seed: Some(seed), ..FitOptions::default() };
    options.population.population = family;
    let fit = Fit::run(simulation.data.clone(), &options, &Silent)?;
    let (units, population) = (
        fit.units(&UnitOptions::default(), &Silent)?.table,
        posterior::shape::population_findings(&fit, &UnitOptions::default()),
    );
    let [pm, lower, upper] = ["pm", "lower", "upper"].map(|name| units.numbers(name).unwrap_or_default());
    let truths = || simulation.truth.iter().enumerate();
    let covered = truths().filter(|&(unit, truth)| (lower[unit]..=upper[unit]).contains(truth)).count();
    let random = &mut stream(seed, &[u64::from(u32::MAX)]);
    let new_units = (0..NEW_UNITS).map(|_| trial.mean + trial.spread * design.shape.draw(random));
    let predicted =
        new_units.filter(|value| (population.prediction[0]..=population.prediction[1]).contains(value)).count();
    Ok([
        covered as f64 / pm.len() as f64,
        predicted as f64 / NEW_UNITS as f64,
        f64::from(fit.converged()),
        truths().map(|(unit, truth)| (pm[unit] - truth).powi(2)).sum(),
        population.informativeness.map_or(f64::NAN, |index| index.median),
        f64::from((population.centre.lower..=population.centre.upper).contains(&trial.mean)),
    ])
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let data_sets: u64 = std::env::args().nth(1).map_or(Ok(500), |text| text.parse())?;
    let most_units: usize = std::env::args().nth(2).map_or(Ok(usize::MAX), |text| text.parse())?;
    println!(
        "| Population | Informativeness | J | Centre covered | Units covered | New units covered | Converged | Error against `normal` | Estimated index |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let cells = ["normal", "bimodal", "skewed"]
        .into_iter()
        .flat_map(|shape| [(shape, 0.3), (shape, 0.7)])
        .chain([("normal", 0.0)]);
    let many = cells.flat_map(|cell| [10, 25, 100].map(|units| (cell, units)));
    // The spread is a half, one, two and four typical standard errors.
    let few = [0.2, 0.5, 0.8, 0.94].into_iter().flat_map(|index| [2, 3, 5].map(|units| (("normal", index), units)));
    for (cell, ((shape, informativeness), units)) in (0..).zip(many.chain(few)).filter(|(_, cell)| cell.1 <= most_units)
    {
        let design = Design {
            kind: Kind::Effects,
            units: Some(units),
            shape: shape.parse()?,
            informativeness: Some(informativeness),
            ..Design::default()
        };
        let average = |family| -> Result<[f64; 6]> {
            let scores: Vec<_> = (0..data_sets)
                .into_par_iter()
                .map(|index| score(&design, family, cell * data_sets + index))
                .collect::<Result<_>>()?;
            Ok(std::array::from_fn(|place| scores.iter().map(|score| score[place]).sum::<f64>() / data_sets as f64))
        };
        let [covered, predicted, converged, error, index, centred] = average(Family::Dpm)?;
        let ratio = if shape == "normal" && units >= 10 {
            format!("{:.3}", error / average(Family::Normal)?[3])
        } else {
            String::new()
        };
        let [centred, covered, predicted, converged] =
            [centred, covered, predicted, converged].map(|share| format!("{:.1}%", 100.0 * share));
        println!(
            "| {shape} | {informativeness} | {units} | {centred} | {covered} | {predicted} | {converged} | {ratio} | {index:.2} |"
        );
    }
    Ok(())
}
