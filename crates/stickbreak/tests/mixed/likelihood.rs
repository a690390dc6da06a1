//! Each unit's likelihood and posterior, against sums over its raw rows on a fine grid.

use stickbreak::data::Kind;
use stickbreak::measurement::{Draw, Parameters};
use stickbreak::model::Model;
use stickbreak::numerics::normal::ln_density;
use stickbreak::numerics::random::{normal, stream};
use stickbreak::population::Atom;
use stickbreak::{Fit, Silent};

use super::{Case, Row, Varying, cases, options};

fn ln_row(kind: Kind, [outcome, size]: [f64; 2], predictor: f64, spread: f64) -> f64 {
    let ln_factorial = |count: f64| libm::lgamma(count + 1.0);
    match kind {
        Kind::Values => ln_density(outcome, predictor, spread * spread),
        Kind::Poisson => outcome * predictor - predictor.exp() - ln_factorial(outcome),
        _ => {
            let ways = ln_factorial(size) - ln_factorial(outcome) - ln_factorial(size - outcome);
            ways + outcome * predictor - size * predictor.exp().ln_1p()
        }
    }
}

/// The likelihood of one unit's rows at one latent value.
fn likelihood(case: Case, rows: &[Row], model: &Model, parameters: &Parameters, value: f64) -> f64 {
    let (intercept, slopes) = parameters.coefficients.split_at(usize::from(case.varying == Varying::Slope));
    let predictor = |row: &Row| {
        let centres = &model.coefficients[intercept.len()..];
        let added = (0..2).map(|term| slopes[term] * (row.covariates[term] - centres[term].centre * row.loading));
        intercept.iter().sum::<f64>() + added.sum::<f64>() + row.offset + row.loading * value
    };
    let spread = |row: &Row| parameters.residual_sds()[row.arm * usize::from(case.has_arms)];
    let chance = |row: &Row, outcome: f64, level: f64| {
        ln_row(case.kind, [outcome, row.numbers[1]], predictor(row) + level, spread(row)).exp()
    };
    let whole = |level: f64| rows.iter().map(|row| chance(row, row.numbers[0], level)).product::<f64>();
    if case.varying != Varying::SlopeAndOwnIntercepts {
        return whole(0.0);
    }
    // Any level will do, and this one keeps the numbers in range.
    let level = -rows.iter().map(predictor).sum::<f64>() / rows.len() as f64;
    if case.kind == Kind::Values {
        let middle = level + rows.iter().map(|row| row.numbers[0]).sum::<f64>() / rows.len() as f64;
        return (-60..=60).map(|step| 0.1 * whole(middle + 0.1 * f64::from(step))).sum();
    }
    let total = rows.iter().map(|row| row.numbers[0]).sum::<f64>() as usize;
    let mut totals = vec![1.0];
    for row in rows {
        let most = if case.kind == Kind::Poisson { total } else { row.numbers[1] as usize };
        let own: Vec<f64> = (0..=most).map(|outcome| chance(row, outcome as f64, level)).collect();
        let sum_to = |sum: usize| {
            (0..=sum.min(most)).map(|outcome| own[outcome] * totals.get(sum - outcome).unwrap_or(&0.0)).sum()
        };
        totals = (0..=total).map(sum_to).collect();
    }
    whole(level) / totals[total]
}

#[test]
fn every_reduction_keeps_the_likelihood_and_the_posterior_of_the_raw_rows() {
    let atoms = [[0.6, 0.3, 0.25], [0.3, -0.8, 0.01], [0.1, 0.5, 0.0]];
    let atoms = atoms.map(|[weight, mean, variance]| Atom { weight, mean, variance });
    for case in cases() {
        let random = &mut stream(1, &[]);
        let mut rows = case.design(&[4, 3, 1, 6, 2, 11, 5, 4, 3, 7], random);
        let values: Vec<f64> = (0..10).map(|_| 0.5 * normal(random)).collect();
        case.observe(&mut rows, |row| 0.4 * row.covariates[0] + row.loading * values[row.unit], [0.7, 1.1], random);
        let fit = Fit::run(
            case.dataset(&rows),
            &options(r#"{"chains":1,"draws":4,"seed":1,"population":"normal"}"#),
            &Silent,
        )
        .unwrap();
        let parameters = fit.thinned(1).remove(0).parameters;
        let exact = |unit: usize, power: i32| {
            let own: Vec<Row> = rows.iter().filter(|row| row.unit == unit).copied().collect();
            let at = |value: f64| value.powi(power) * likelihood(case, &own, fit.model(), &parameters, value);
            let under = |atom: &Atom| {
                let node = |step: i32| f64::from(step) / 20.0;
                let term = |x: f64| ln_density(x, 0.0, 1.0).exp() / 20.0 * at(atom.mean + atom.variance.sqrt() * x);
                atom.weight * (-140..=140).map(node).map(term).sum::<f64>()
            };
            atoms.iter().map(under).sum::<f64>()
        };
        let (scorer, draw) =
            (fit.scorer(fit.data()).unwrap(), Draw { parameters: parameters.clone(), populations: vec![&atoms] });
        let found = scorer.ln_likelihoods(&draw);
        scorer.conditionals(&draw, &mut |pattern, conditional| {
            let unit = scorer.patterns().examples[pattern];
            let ([whole, first, second], (mean, variance)) =
                ([0, 1, 2].map(|power| exact(unit, power)), conditional.moments());
            let errors = [found[unit] - whole.ln(), mean - first / whole, variance + mean * mean - second / whole];
            assert!(errors.iter().all(|error| error.abs() < 2e-5), "{case:?}, unit {unit}: {errors:?}");
            let mut levels: Vec<f64> = (0..400).map(|level| (f64::from(level) + 0.5) / 400.0).collect();
            conditional.sample(&mut levels);
            assert!(
                (levels.iter().sum::<f64>() / 400.0 - mean).abs() < 0.02 * variance.sqrt(),
                "{case:?}, unit {unit}"
            );
        });
    }
}

#[test]
fn the_sampler_and_the_scorer_have_one_likelihood() {
    for case in cases() {
        let random = &mut stream(2, &[]);
        let mut rows = case.design(&[5, 4, 1, 6, 2, 9].repeat(6), random);
        let values: Vec<f64> = (0..36).map(|_| normal(random)).collect();
        case.observe(&mut rows, |row| 0.4 * row.covariates[0] + row.loading * values[row.unit], [0.7, 1.1], random);
        let fit = Fit::run(case.dataset(&rows), &options(r#"{"chains":1,"draws":20,"seed":1}"#), &Silent).unwrap();
        let scorer = fit.scorer(fit.data()).unwrap();
        for (draw, kept) in fit.thinned(20).iter().zip(fit.draws_of("log_likelihood").unwrap()) {
            let sum: f64 = scorer.ln_likelihoods(draw).iter().sum();
            assert!((sum - kept).abs() < 1e-4, "{case:?}: {kept} against {sum}");
        }
    }
}
