//! Predictive checks: silent on data that follow the model, and loud on data that do not.

use stickbreak::Fit;
use stickbreak::data::{Answer, ItemLabel, Observations, Responses};
use stickbreak::numerics::random::{binomial, normal, stream, uniform};
use stickbreak::options::{Family, FitOptions, ItemModel};
use stickbreak::population::law;
use stickbreak::posterior;
use stickbreak::posterior::checks::{Checks, FALSE_ALARM};
use stickbreak::sampler::Silent;
use stickbreak::simulate::{Design, Kind};
use stickbreak::table::Column;

pub fn fit(observations: Observations, family: Family, model: ItemModel) -> Fit {
    seeded_fit(observations, family, model, 1)
}

fn seeded_fit(observations: Observations, family: Family, model: ItemModel, seed: u64) -> Fit {
    let mut options = FitOptions { seed: Some(seed), chains: Some(2), ..FitOptions::default() };
    (options.population.population, options.items.model, options.effort.draws) = (family, model, Some(200));
    Fit::run(observations.into(), &options, &Silent).unwrap()
}

pub fn simulated(model: ItemModel, shape: &str, [people, items]: [usize; 2], seed: u64) -> Observations {
    let design = Design {
        model: Some(model),
        shape: shape.parse().unwrap(),
        units: Some(people),
        items: Some(items),
        ..Design::default()
    };
    design.simulate(seed).unwrap().data.observations
}

/// Changes each person's row of answers.
fn edited(test: &Observations, mut edit: impl FnMut(usize, &mut [Option<u8>])) -> Observations {
    let test = test.responses().unwrap();
    let rows = test.people().enumerate().map(|(person, answers)| {
        let mut row: Vec<_> = answers.iter().map(|answer| Some(answer.category)).collect();
        edit(person, &mut row);
        row
    });
    Observations::Responses(Responses::from_rows(test.items().to_vec(), rows).unwrap())
}

/// Three overlapping booklets of twelve items, with one answer in twenty skipped.
fn in_booklets(test: &Observations) -> Observations {
    let random = &mut stream(7, &[]);
    edited(test, |person, row| {
        for (item, cell) in row.iter_mut().enumerate() {
            *cell = cell.filter(|_| item / 4 != person % 3 && uniform(random) > 0.05);
        }
    })
}

fn flags(checks: &Checks) -> usize {
    checks.0.iter().map(|check| check.flagged).sum()
}

fn counts<'a>(checks: &'a Checks, table: &str, column: &str) -> &'a [i64] {
    let Some(Column::Integer(values)) = checks.table(table).unwrap().column(column) else { panic!("no {column}") };
    values
}

const MODELS: [ItemModel; 6] =
    [ItemModel::Rasch, ItemModel::TwoPl, ItemModel::ThreePl, ItemModel::Pcm, ItemModel::Gpcm, ItemModel::Grm];

#[test]
fn tests_that_follow_their_model_are_rarely_flagged() {
    let is_flagged = |(model, seed): (ItemModel, u64)| {
        let checks = Checks::new(&fit(in_booklets(&simulated(model, "skewed", [450, 12], seed)), Family::Dpm, model));
        assert_eq!(checks.0.len(), 3);
        flags(&checks) > 0
    };
    // At the nominal 3% a fit, two or more of six are flagged about one time in 80.
    assert!(MODELS.into_iter().zip(1..).filter(|&case| is_flagged(case)).count() <= 1);
}

#[test]
fn a_copied_item_fails_the_pair_check() {
    for model in [ItemModel::Rasch, ItemModel::TwoPl, ItemModel::Pcm] {
        let copied = edited(&simulated(model, "normal", [500, 25], 1), |_, row| row[6] = row[1]);
        let names = copied.responses().unwrap().items().to_vec();
        let checks = Checks::new(&fit(copied, Family::Dpm, model));
        let (pairs, table) = (checks.get("pairs").unwrap(), checks.table("check_pairs").unwrap());
        assert_eq!(
            [&table.text("first").unwrap()[0], &table.text("second").unwrap()[0]],
            [&names[1].name, &names[6].name]
        );
        assert!(pairs.flagged > 0 && pairs.finding.contains(&format!("{} with {}", names[1].name, names[6].name)));
    }
}

#[test]
fn an_item_that_is_answered_at_random_misfits() {
    let random = &mut stream(3, &[]);
    let noisy = edited(&simulated(ItemModel::Rasch, "normal", [1500, 12], 1), |_, row| {
        row[3] = Some((uniform(random) < 0.5).into())
    });
    let checks = Checks::new(&fit(in_booklets(&noisy), Family::Dpm, ItemModel::Rasch));
    assert_eq!(counts(&checks, "check_items", "flagged")[3], 1);
    assert_eq!(checks.table("check_items").unwrap().text("direction").unwrap()[3], "flatter");
}

#[test]
fn only_the_mixture_reproduces_two_humps_of_scores() {
    let test = simulated(ItemModel::Rasch, "bimodal", [3000, 30], 1);
    let flagged = |family| Checks::new(&fit(test.clone(), family, ItemModel::Rasch)).get("scores").unwrap().flagged;
    assert_eq!([flagged(Family::Normal), flagged(Family::Dpm)], [1, 0]);
}

/// Every pattern of a short test, with its likelihood from the sampler's own code, gives the exact expectations.
#[test]
fn expected_scores_and_odds_ratios_match_a_sum_over_all_patterns() {
    for model in [ItemModel::ThreePl, ItemModel::Grm] {
        let fit = fit(simulated(model, "bimodal", [2000, 3], 2), Family::Dpm, model);
        let (checks, test) = (Checks::new(&fit), fit.data().observations.responses().unwrap());
        let base = test.items()[0].codes.len();
        let patterns: Vec<[usize; 3]> =
            (0..base.pow(3)).map(|code| [code % base, code / base % base, code / base / base]).collect();
        let all = Responses::from_rows(
            test.items().to_vec(),
            patterns.iter().map(|row| row.map(|category| Some(category as u8))),
        );
        let (all, draws) = (Observations::Responses(all.unwrap()).into(), fit.thinned(400));
        let scorer = fit.scorer(&all).unwrap();
        let by_draw: Vec<_> = draws.iter().map(|draw| scorer.ln_likelihoods(draw)).collect();
        let chance = |keep: &dyn Fn([usize; 3]) -> bool| {
            let kept = (0..patterns.len()).filter(|&pattern| keep(patterns[pattern]));
            kept.flat_map(|pattern| by_draw.iter().map(move |draw| draw[pattern].exp())).sum::<f64>()
                / draws.len() as f64
        };
        for (score, expected) in checks.table("check_scores").unwrap().numbers("expected").unwrap().iter().enumerate() {
            let exact = 2000.0 * chance(&|row| row.iter().sum::<usize>() == score);
            // The simulation and the thinning each have under a sixth of the sampling error.
            assert!((expected - exact).abs() < 0.8 * exact.sqrt(), "{model:?}, score {score}: {expected}, not {exact}");
        }

        let split = |item: usize| {
            let passers =
                |from: usize| test.people().filter(|answers| usize::from(answers[item].category) >= from).count();
            (1..base).min_by_key(|&from| passers(from).abs_diff(1000)).unwrap()
        };
        let table = checks.table("check_pairs").unwrap();
        for row in 0..3 {
            let item = |side| test.items().iter().position(|item| item.name == table.text(side).unwrap()[row]).unwrap();
            let (items, splits) = (["first", "second"].map(item), ["first", "second"].map(item).map(split));
            let passes = |pattern: [usize; 3]| [0, 1].map(|side| pattern[items[side]] >= splits[side]);
            let odds = |of: &dyn Fn([bool; 2]) -> f64| {
                of([true, true]) * of([false, false]) / of([true, false]) / of([false, true])
            };
            let seen = |answers: &[Answer]| passes([0, 1, 2].map(|item| answers[item].category.into()));
            let observed = odds(&|cell| test.people().filter(|answers| seen(answers) == cell).count() as f64 + 0.5);
            let expected = odds(&|cell| chance(&|pattern| passes(pattern) == cell));
            assert!((table.numbers("observed").unwrap()[row] / observed - 1.0).abs() < 1e-12);
            assert!((table.numbers("expected").unwrap()[row] / expected).ln().abs() < 0.06);
        }
    }
}

#[test]
fn checks_of_a_test_ignore_the_order_of_the_rows() {
    let test = in_booklets(&simulated(ItemModel::Rasch, "normal", [300, 12], 1));
    let reversed = test.subset(&(0..300).rev().collect::<Vec<_>>());
    let [first, second] = [test, reversed].map(|test| Checks::new(&fit(test, Family::Dpm, ItemModel::Rasch)));
    assert_eq!(format!("{first:?}"), format!("{second:?}"));
}

#[test]
fn a_bank_of_many_items_is_checked_on_the_most_answered() {
    let random = &mut stream(5, &[]);
    let labels = (0..520).map(|item| ItemLabel { name: format!("q{item}"), codes: vec![0, 1] }).collect();
    let rows = (0..1300).map(|person| {
        let ability = normal(random);
        (0..520)
            .map(|item| (item / 10 == person % 52).then(|| u8::from(ability + 1.7 * normal(random) > 0.0)))
            .collect::<Vec<_>>()
    });
    let bank = Observations::Responses(Responses::from_rows(labels, rows).unwrap());
    let checks = Checks::new(&fit(bank, Family::Normal, ItemModel::Rasch));
    assert_eq!(counts(&checks, "check_pairs", "people"), [25; 50 * 45]);
    assert!(checks.get("pairs").unwrap().finding.contains("the 500 most answered items"));
}

#[test]
fn a_stray_unit_is_named_under_every_population_and_likelihood() {
    let random = &mut stream(4, &[]);
    let thetas: Vec<f64> = (0..40).map(|unit| if unit == 17 { 4.0 } else { 0.3 * normal(random) }).collect();
    let kinds = [
        Observations::Estimates(thetas.iter().map(|theta| [theta + 0.2 * normal(random), 0.04]).collect()),
        Observations::Binomial(
            thetas
                .iter()
                .map(|theta| [binomial(random, 200, 1.0 / (1.0 + (2.0 - theta).exp())) as f64, 200.0])
                .collect(),
        ),
        Observations::Poisson(
            thetas.iter().map(|theta| [binomial(random, 1_000_000, 2e-5 * theta.exp()) as f64, 20.0]).collect(),
        ),
        Observations::Values(thetas.clone()),
    ];
    for observations in kinds {
        let is_sample = matches!(observations, Observations::Values(_));
        for family in [Family::Dpm, Family::Normal, Family::Dp].into_iter().take(if is_sample { 2 } else { 3 }) {
            let checks = Checks::new(&fit(observations.clone(), family, ItemModel::Rasch));
            assert_eq!(counts(&checks, "check_units", "flagged")[17], 1, "{family:?}: {:?}", checks.0[0].finding);
            assert!(checks.get("outliers").unwrap().finding.contains("unit 18 "));
        }
    }
}

#[test]
fn a_normal_population_cannot_reproduce_skewed_effects() {
    let random = &mut stream(6, &[]);
    let effects = Observations::Estimates(
        (0..200).map(|_| [(0.7 * normal(random)).exp() + 0.1 * normal(random), 0.01]).collect(),
    );
    let spread = |family| Checks::new(&fit(effects.clone(), family, ItemModel::Rasch)).get("spread").unwrap().clone();
    assert!(spread(Family::Normal).finding.contains("skewness") && spread(Family::Dpm).flagged == 0);
}

#[test]
fn with_many_units_a_score_is_the_usual_standardised_residual() {
    let random = &mut stream(8, &[]);
    let pairs: Vec<_> =
        (0..3000).map(|unit| 0.5 + f64::from(unit % 3)).map(|v| [(1.0 + v).sqrt() * normal(random), v]).collect();
    let fit = fit(Observations::Estimates(pairs.clone()), Family::Normal, ItemModel::Rasch);
    let (checks, (mean, variance)) = (Checks::new(&fit), law::moments(&posterior::shape::predictive(&fit, None, 400)));
    for (z, [estimate, noise]) in checks.table("check_units").unwrap().numbers("z").unwrap().iter().zip(pairs) {
        assert!((z - (estimate - mean) / (variance + noise).sqrt()).abs() < 0.1);
    }
}

#[test]
#[ignore = "fits thousands of data sets, to print the table in docs/checks.md"]
fn false_alarms() {
    let study = |name: &str, sets: u64, family, model, data: &dyn Fn(u64) -> Observations| {
        let mut alarms = std::collections::BTreeMap::new();
        for check in (1..=sets).flat_map(|seed| Checks::new(&seeded_fit(data(seed), family, model, seed)).0) {
            *alarms.entry(check.name).or_insert(0.0) += f64::from(check.flagged > 0);
        }
        println!("{name}, {family:?}, {sets} data sets: {alarms:?}");
        let nominal = FALSE_ALARM * sets as f64;
        assert!(alarms.values().all(|&alarms| alarms <= nominal + 3.0 * nominal.sqrt()));
    };
    let (dpm, rasch) = (Family::Dpm, ItemModel::Rasch);
    study("Rasch, 500 x 25, bimodal", 200, dpm, rasch, &|seed| simulated(rasch, "bimodal", [500, 25], seed));
    study("Rasch, 100 x 60, normal", 200, dpm, rasch, &|seed| simulated(rasch, "normal", [100, 60], seed));
    for model in [ItemModel::TwoPl, ItemModel::Pcm] {
        let booklets = |seed| in_booklets(&simulated(model, "skewed", [450, 12], seed));
        study(&format!("{model:?}, 450 x 12 in booklets, skewed"), 100, dpm, model, &booklets);
    }
    let trial = |seed| Design { kind: Kind::Effects, ..Design::default() }.simulate(seed).unwrap().data.observations;
    for family in [dpm, Family::Normal] {
        study("50 estimates, normal", 1000, family, rasch, &trial);
    }
    study("30 proportions near 8% of 30, normal", 200, dpm, rasch, &|seed| {
        let random = &mut stream(seed, &[9]);
        let chances: Vec<_> = (0..30).map(|_| 1.0 / (1.0 + (2.5 - 0.7 * normal(random)).exp())).collect();
        Observations::Binomial(chances.into_iter().map(|chance| [binomial(random, 30, chance) as f64, 30.0]).collect())
    });
}
