//! Unit estimates against brute force: a full table of latent values, sampled by rejection.

use stickbreak::data::{Dataset, Observations};
use stickbreak::measurement::Draw;
use stickbreak::numerics::random::{Random, normal, stream, uniform};
use stickbreak::options::{ItemModel, UnitOptions};
use stickbreak::population::law;
use stickbreak::posterior;
use stickbreak::table::Table;
use stickbreak::{Fit, Silent};

use super::forward::{World, pick, responses};
use super::{LIMIT, assert_agree, eight_schools, fit, mean_and_error, options};

const DRAWS: usize = 2_000;
static OPTIONS: std::sync::LazyLock<UnitOptions> = std::sync::LazyLock::new(|| UnitOptions {
    cut: vec![0.4],
    top: Some(25.0),
    plausible_values: Some(3),
    trait_name: None,
});

/// The likelihood of one unit at each value, up to a factor that keeps it at most 1.
fn likelihoods(fit: &Fit, draw: &Draw, unit: usize, thetas: &[f64]) -> Vec<f64> {
    if let Observations::Estimates(pairs) = &fit.data().observations {
        return thetas.iter().map(|theta| (-0.5 * (theta - pairs[unit][0]).powi(2) / pairs[unit][1]).exp()).collect();
    }
    let mut products = vec![1.0; thetas.len()];
    for answer in fit.data().observations.responses().unwrap().person(unit) {
        let chances = draw.parameters.items[usize::from(answer.item)].probabilities(fit.options().items.model, thetas);
        products
            .iter_mut()
            .zip(&chances[usize::from(answer.category)])
            .for_each(|(product, chance)| *product *= chance);
    }
    products
}

fn sample(fit: &Fit, draw: &Draw, unit: usize, random: &mut Random) -> f64 {
    loop {
        let propose = |_| {
            let atom = draw.populations[0][pick(draw.populations[0].iter().map(|atom| atom.weight), random)];
            atom.mean + atom.variance.sqrt() * normal(random)
        };
        let thetas: Vec<_> = (0..24).map(propose).collect();
        if let Some(place) = likelihoods(fit, draw, unit, &thetas).iter().position(|&chance| uniform(random) < chance) {
            return thetas[place];
        }
    }
}

fn check_against_brute_force(fit: &Fit) {
    let (units, random) = (fit.data().units(), &mut stream(1, &[]));
    let thetas: Vec<Vec<f64>> = fit
        .thinned(DRAWS)
        .iter()
        .map(|draw| (0..units).map(|unit| sample(fit, draw, unit, random)).collect())
        .collect();
    let table = fit.units(&OPTIONS, &Silent).unwrap().table;
    let column = |name: &str| table.numbers(name).unwrap();
    let share =
        |holds: &dyn Fn(&Vec<f64>) -> bool| thetas.iter().filter(|draw| holds(draw)).count() as f64 / DRAWS as f64;
    // Both sides have Monte Carlo error, ours the smaller, and successive draws are a little correlated.
    let agree = |found: f64, expected: f64, spread: f64, what: &str| {
        assert_agree((found, 1.5 * spread / (DRAWS as f64).sqrt()), (expected, 0.0), what)
    };
    let agree_in_chance =
        |found: f64, chance: f64, what: &str| agree(found, chance, (chance * (1.0 - chance)).max(0.01).sqrt(), what);
    for unit in 0..units {
        let below = |draw: &Vec<f64>| draw.iter().filter(|&&other| other < draw[unit]).count() as f64;
        let rank = |draw: &Vec<f64>| {
            below(draw) + 0.5 * (1.0 + draw.iter().filter(|&&other| other == draw[unit]).count() as f64)
        };
        let (pm, sd) = (column("pm")[unit], column("sd")[unit]);
        agree(pm, mean_and_error(thetas.iter().map(|draw| draw[unit])).0, sd, "pm");
        for (found, (mean, error)) in [
            (sd * sd, mean_and_error(thetas.iter().map(|draw| (draw[unit] - pm).powi(2)))),
            (column("rank")[unit], mean_and_error(thetas.iter().map(rank))),
        ] {
            agree(found, mean, error * (DRAWS as f64).sqrt(), "variance or rank");
        }
        agree_in_chance(share(&|draw| draw[unit] < column("lower")[unit]), 0.025, "lower");
        agree_in_chance(share(&|draw| draw[unit] > column("upper")[unit]), 0.025, "upper");
        agree_in_chance(share(&|draw| draw[unit] > 0.4), column("p_above")[unit], "p_above");
        let slack = 0.025 + LIMIT * 1.5 * (0.025 / DRAWS as f64).sqrt();
        let [low, high] = [column("rank_lower")[unit], column("rank_upper")[unit]];
        assert!(
            share(&|draw| rank(draw) < low.floor()).max(share(&|draw| rank(draw) > high.ceil())) < slack,
            "rank interval too narrow"
        );
        assert!(
            share(&|draw| rank(draw) <= low.ceil()).min(share(&|draw| rank(draw) >= high.floor())) > 0.005,
            "rank interval too wide"
        );
        if fit.chains()[0].populations[0].atoms[0].variance > 0.0 {
            agree_in_chance(share(&|draw| rank(draw) > 0.75 * units as f64), column("p_top")[unit], "p_top");
        }
    }
    // The constrained estimates have the expected spread of the true values, which is what defines them.
    let squares = |values: &[f64]| mean_and_error(values.iter().copied()).1.powi(2);
    let (spread, error) = mean_and_error(thetas.iter().map(|draw| squares(draw)));
    agree(squares(column("cb")), spread, error * (DRAWS as f64).sqrt(), "cb");
    let mut order: Vec<_> = (0..units).collect();
    order.sort_by(|&a, &b| column("gr")[a].total_cmp(&column("gr")[b]));
    assert!(order.is_sorted_by_key(|&unit| column("rank")[unit]));
    for (place, unit) in order.into_iter().enumerate() {
        let pooled = thetas.iter().flatten().filter(|&&theta| theta < column("gr")[unit]).count() as f64
            / (units * DRAWS) as f64;
        agree_in_chance(pooled, (place as f64 + 0.5) / units as f64, "gr");
    }
}

fn short_test(model: &str, people: usize) -> Observations {
    let (options, random) = (options(&format!(r#"{{"model":"{model}","identify":"items"}}"#)), &mut stream(2, &[]));
    let categories = if options.items.model.is_ordinal() { [3, 2, 3, 2] } else { [2; 4] };
    World::draw(&options, [0.0, 0.5, 6.0, 5.0], &categories, people, random).responses(options.items.model, 0.1, random)
}

#[test]
fn estimates_and_ranks_match_brute_force() {
    for model in ["rasch", "grm"] {
        check_against_brute_force(&fit(&short_test(model, 24), &format!(r#"{{"model":"{model}","draws":1000}}"#)));
    }
    for family in ["dpm", "dp"] {
        check_against_brute_force(&fit(
            &Observations::Estimates(eight_schools()),
            &format!(r#"{{"population":"{family}","draws":2000}}"#),
        ));
    }
}

fn units(fit: &Fit) -> Table {
    fit.units(&OPTIONS, &Silent).unwrap().table
}

#[test]
fn equal_responses_get_equal_estimates_and_no_answers_get_the_population() {
    let mut rows = vec![vec![None; 3]];
    rows.extend(
        (0..3_000u32).map(|person| (0..3).map(|item| Some(u8::from(((person % 11) >> item) & 1 == 1))).collect()),
    );
    let fit = fit(&responses(&[2; 3], rows), r#"{"draws":500}"#);
    let table = units(&fit);
    let column = |name: &str| table.numbers(name).unwrap();
    for name in ["pm", "sd", "lower", "upper", "cb", "rank", "rank_lower", "p_top"] {
        assert_eq!(column(name)[2], column(name)[13], "{name}");
    }
    assert!(column("gr")[2] != column("gr")[13] && column("pv1")[2] != column("pv1")[13]);
    assert!((column("rank").iter().sum::<f64>() / (3_001.0 * 1_501.0) - 1.0).abs() < 1e-6);
    let centre = fit.summary("population_mean").unwrap();
    assert_agree((column("pm")[0], centre.sd / 16.0), (centre.mean, centre.mcse_mean), "a person with no answers");
    assert!((law::cdf(&posterior::shape::predictive(&fit, None, 500), column("upper")[0]) - 0.975).abs() < 0.01);
}

#[test]
fn scores_density_quantiles_and_items_share_one_scale() {
    // Steep items and a far centre make the reported scale very unlike the model's.
    // The default prior would give difficulties so far out that the answers say nothing of their sum.
    let (simulated, random) = (options(r#"{"model":"2pl","difficulty_prior":[0,3]}"#), &mut stream(3, &[]));
    let mut world = World::draw(&simulated, [1.0, 1e-9, 1e4, 1e4], &[2; 20], 1_500, random);
    world.items.iter_mut().for_each(|item| item.discrimination = 2.0 + uniform(random));
    let fit = fit(&world.responses(ItemModel::TwoPl, 0.0, random), r#"{"model":"2pl","scale":"items","draws":300}"#);
    for draw in fit.thinned(50) {
        assert!(draw.parameters.items.iter().map(|item| item.thresholds[0]).sum::<f64>().abs() < 1e-9);
        assert!(draw.parameters.items.iter().map(|item| item.discrimination.ln()).sum::<f64>().abs() < 1e-9);
    }
    let (table, density) = (units(&fit), posterior::density::table(&fit, None));
    let (places, heights) = (density.numbers("theta").unwrap(), density.numbers("mean").unwrap());
    let density_below = |x: f64| {
        places.iter().zip(heights).filter(|pair| *pair.0 < x).map(|pair| pair.1 * (places[1] - places[0])).sum::<f64>()
    };
    assert!((density_below(f64::INFINITY) - 1.0).abs() < 0.005);
    assert!(fit.summary("population_sd").unwrap().mean > 2.0);
    for percent in [10, 50, 90] {
        let quantile = fit.summary(&format!("population_q{percent}")).unwrap().mean;
        let below = |name: &str| {
            table.numbers(name).unwrap().iter().filter(|&&value| value < quantile).count() as f64 / 1_500.0
        };
        for found in [density_below(quantile), below("gr"), below("pv2")] {
            assert_agree(
                (found, (0.25f64 / 1_500.0).sqrt()),
                (f64::from(percent) / 100.0, 0.0),
                "share below a quantile",
            );
        }
    }
}

#[test]
fn new_people_are_scored_as_old_ones_with_the_same_answers() {
    let observations = short_test("gpcm", 80);
    let fit = fit(&observations, r#"{"model":"gpcm","draws":250}"#);
    let new =
        posterior::units::score(&fit, &Dataset::from(observations.subset(&[7, 3])), &OPTIONS, &Silent).unwrap().table;
    let old = units(&fit);
    for (row, original) in [7, 3].into_iter().enumerate() {
        for name in ["pm", "sd"] {
            let gap = new.numbers(name).unwrap()[row] - old.numbers(name).unwrap()[original];
            // Each set of people gets a grid of its own, which bounds the error in a likelihood, not in a moment.
            assert!(gap.abs() < 1e-4, "{name} differs by {gap}");
        }
    }
    assert!(posterior::units::score(&fit, &Observations::Values(vec![1.0]).into(), &OPTIONS, &Silent).is_err());
}

#[test]
fn rasch_functionals_match_a_plain_sum() {
    let fit = fit(&short_test("rasch", 60), r#"{"draws":100}"#);
    let table = posterior::functionals::rasch_functionals(&fit).unwrap().unwrap();
    for k in 0..=4 {
        let logs = fit.thinned(400).into_iter().map(|draw| {
            let ln_normaliser = |theta: f64| {
                draw.parameters.items.iter().map(|item| (theta - item.thresholds[0]).exp().ln_1p()).sum::<f64>()
            };
            let integrand =
                |theta: f64| (k as f64 * theta - ln_normaliser(theta)).exp() * law::density(draw.populations[0], theta);
            (-600..600).map(|node| 0.1 * integrand(0.1 * f64::from(node))).sum::<f64>().ln()
        });
        assert!((table.numbers("log_mean").unwrap()[k] - mean_and_error(logs).0).abs() < 1e-5, "k = {k}");
    }
}
