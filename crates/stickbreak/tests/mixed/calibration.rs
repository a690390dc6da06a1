//! Simulation-based calibration (Talts et al. 2018): over data sets from the prior, the truth's rank among the draws
//! is uniform. `STICKBREAK_LONG_CALIBRATION` asks for more data sets.

use rayon::prelude::*;
use stickbreak::data::Kind;
use stickbreak::model::{Coefficient, Model};
use stickbreak::numerics::random::{Random, gamma, normal, stream, uniform};
use stickbreak::options::FitOptions;
use stickbreak::sampler::Origin;
use stickbreak::{Fit, Record, Silent, defaults};

use super::{Case, LIMIT, Row, Varying, cases, options};

const THINNING: usize = 5;
const RANKED: usize = 9;
const OPTIONS: &str = r#"{"alpha":0.5,"base":[0,0.5,3,0.4],"chains":1,"draws":45}"#;

/// Units from that process by the Chinese restaurant, and their number of clusters.
fn latent_values(units: usize, random: &mut Random) -> (Vec<f64>, f64) {
    let (mut atoms, mut clusters) = (Vec::<[f64; 2]>::new(), 0.0);
    for seated in 0..units {
        let place = (uniform(random) * (seated as f64 + 0.5)) as usize;
        clusters += f64::from(place >= seated);
        let new = [0.5f64.sqrt() * normal(random), (0.4 / gamma(random, 3.0)).sqrt()];
        atoms.push(atoms.get(place).copied().unwrap_or(new));
    }
    (atoms.iter().map(|[mean, sd]| mean + sd * normal(random)).collect(), clusters)
}

fn ranks(case: Case, index: u64) -> Vec<(String, f64)> {
    let random = &mut stream(index, &[3]);
    let mut rows = case.design(&[6, 3, 1, 8, 4, 5, 7, 4], random);
    let (values, clusters) = latent_values(8, random);
    let [intercept, x, w] = [(); 3].map(|()| 0.5 * normal(random));
    let mut spreads = [(); 2].map(|()| normal(random).abs());
    spreads[1] = spreads[usize::from(case.has_arms)];
    // The units' own intercepts may be anything at all.
    let level = |row: &Row| match case.varying {
        Varying::Intercept => 0.0,
        Varying::Slope => intercept,
        Varying::SlopeAndOwnIntercepts => 0.5 - 0.1 * row.unit as f64,
    };
    let known = |row: &Row| row.offset + x * row.covariates[0] + w * row.covariates[1];
    case.observe(&mut rows, |row| level(row) + known(row) + row.loading * values[row.unit], spreads, random);
    let (data, options) = (case.dataset(&rows), FitOptions { seed: Some(index), ..options(OPTIONS) });
    let model = defaults::resolve(&data, &options).unwrap();
    let coefficients = vec![Coefficient { centre: 0.0, mean: 0.0, variance: 0.25 }; model.coefficients.len()];
    let model = Model { coefficients, residual_scale: (case.kind == Kind::Values).then_some(1.0), ..model };
    let fit = Fit::sample(Record::new(data, options, model).unwrap(), Origin::Dispersed, &Silent).unwrap();
    let truths = [
        ("clusters", clusters),
        ("coefficient[intercept]", intercept),
        ("coefficient[x]", x),
        ("coefficient[w]", w),
        ("residual_sd", spreads[0]),
        ("residual_sd[0]", spreads[0]),
        ("residual_sd[1]", spreads[1]),
    ];
    let mut found: Vec<_> =
        truths.iter().filter_map(|&(name, truth)| Some((name, truth, fit.draws_of(name)?))).collect();
    let scorer = fit.scorer(fit.data()).unwrap();
    let of_unit = |draw| stickbreak::posterior::mixed::latent_values(&*scorer, draw, random)[3];
    found.push(("the fourth unit", values[3], fit.thinned(THINNING * RANKED).iter().map(of_unit).collect()));
    let rank = |(name, truth, draws): (&str, f64, Vec<f64>)| {
        let count = |holds: &dyn Fn(f64) -> bool| draws.iter().step_by(THINNING).filter(|&&draw| holds(draw)).count();
        let (below, tied) = (count(&|draw| draw < truth) as f64, count(&|draw| draw == truth) as f64);
        (name.to_owned(), (below + uniform(random) * (1.0 + tied)) / (RANKED + 1) as f64)
    };
    found.into_iter().map(rank).collect()
}

#[test]
fn every_family_is_calibrated_whichever_term_varies() {
    let data_sets = if std::env::var_os("STICKBREAK_LONG_CALIBRATION").is_some() { 2_000 } else { 60 };
    for case in cases().into_iter().filter(|case| case.trials != 3) {
        let ranks: Vec<_> = (0..data_sets).into_par_iter().map(|index| ranks(case, index)).collect();
        for (place, (variable, _)) in ranks[0].iter().enumerate() {
            // The first catches a shifted posterior, and the second one that is too narrow or too wide.
            for (power, mean, variance) in [(1, 0.0, 1.0 / 12.0), (2, 1.0 / 12.0, 1.0 / 180.0)] {
                let found =
                    ranks.iter().map(|ranks| (ranks[place].1 - 0.5).powi(power)).sum::<f64>() / data_sets as f64;
                let z = (found - mean) / (variance / data_sets as f64).sqrt();
                assert!(z.abs() < LIMIT, "{case:?}, {variable}, moment {power}: z = {z:.1}");
            }
        }
    }
}
