//! What a whole run promises: the same draws however it is run, results that follow the units of measurement, and
//! refusals with reasons.

use std::sync::atomic::{AtomicUsize, Ordering};

use stickbreak::data::{Answer, Dataset, Observations, Responses};
use stickbreak::numerics::random::{normal, stream};
use stickbreak::options::{Effort, UnitOptions};
use stickbreak::posterior;
use stickbreak::{Fit, Monitor, Silent};

use super::forward::{World, responses};
use super::{eight_schools, fit, options};

/// Data that reach each path: an exact table, a surrogate, a lattice of scores, a compressed sample, and passes in
/// several shares, under joint sweeps too.
fn cases() -> Vec<(Observations, String)> {
    let random = &mut stream(1, &[]);
    let mut cases = Vec::new();
    for (model, people, missing) in [("rasch", 200, 0.0), ("3pl", 200, 0.1), ("2pl", 2_500, 0.0), ("2pl", 9_000, 0.1)] {
        let settings = format!(r#""model":"{model}""#);
        let options = options(&format!("{{{settings}}}"));
        let mut world = World::draw(&options, [0.0, 0.3, 6.0, 5.0], &[2; 16], people, random);
        world
            .items
            .iter_mut()
            .for_each(|item| (item.discrimination, item.thresholds[0]) = (1.0, 0.3 * item.thresholds[0]));
        cases.push((world.responses(options.items.model, missing, random), settings));
    }
    for (kind, units) in [("binomial", 12), ("estimates", 4_500)] {
        let world = World::draw(&options("{}"), [0.0, 1.0, 3.0, 1.0], &[], units, random);
        cases.push((world.measurements(kind, random), r#""population":"dpm""#.into()));
    }
    cases
}

struct StopAfter(AtomicUsize);

impl Monitor for StopAfter {
    fn interrupted(&self) -> bool {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_err()
    }
}

#[test]
fn draws_depend_on_neither_threads_nor_row_order_nor_pauses() {
    for (observations, settings) in cases() {
        let json = |more: &str| format!(r#"{{{settings},"chains":2,{more}}}"#);
        let whole = fit(&observations, &json(r#""draws":60,"threads":1"#));
        let backwards: Vec<_> = (0..observations.rows()).rev().collect();
        let ids = |rows: &mut dyn Iterator<Item = usize>| Some(rows.map(|row| format!("unit {row}")).collect());
        let reversed = Dataset { ids: ids(&mut backwards.iter().copied()), ..observations.subset(&backwards).into() };
        let reversed = Fit::run(reversed, &options(&json(r#""draws":60,"threads":3"#)), &Silent).unwrap();
        assert!(whole.chains() == reversed.chains(), "{settings}");
        let named = Dataset { ids: ids(&mut (0..backwards.len())), ..observations.clone().into() };
        let [forwards, backwards] = [
            posterior::units::score(&whole, &named, &UnitOptions::default(), &Silent),
            reversed.units(&UnitOptions::default(), &Silent),
        ];
        let [forwards, backwards] = [forwards.unwrap().table, backwards.unwrap().table];
        for name in ["pm", "lower", "cb", "gr", "rank"] {
            assert!(
                forwards.numbers(name).unwrap().iter().eq(backwards.numbers(name).unwrap().iter().rev()),
                "{settings}, {name}"
            );
        }

        // One run stops during its warm-up, and one among its draws.
        for sweeps in [250, 2 * whole.health().warm_up as usize + 20] {
            let stopping = StopAfter(AtomicUsize::new(sweeps));
            let paused =
                Fit::run(observations.clone().into(), &options(&json(r#""draws":25,"threads":1"#)), &stopping).unwrap();
            assert!(!paused.is_finished() && !paused.converged());
            let reread = serde_json::from_str(&serde_json::to_string(&paused.checkpoint()).unwrap()).unwrap();
            let mut resumed = Fit::from_parts(paused.into_record(), reread);
            resumed.resume(&Effort { draws: Some(60), ..Effort::default() }, &Silent).unwrap();
            assert!(whole.chains() == resumed.chains(), "{settings}");
        }
    }
}

#[test]
fn draws_do_not_depend_on_the_order_of_the_items() {
    let (observations, settings) = cases().swap_remove(1);
    let given = observations.responses().unwrap();
    let last = given.items().len() - 1;
    let row = |answers: &[Answer]| {
        let mut row = vec![None; last + 1];
        answers.iter().for_each(|answer| row[last - usize::from(answer.item)] = Some(answer.category));
        row
    };
    let mirrored = Responses::from_rows(given.items().iter().rev().cloned().collect(), given.people().map(row));
    let [plain, mirrored] = [observations.clone(), Observations::Responses(mirrored.unwrap())]
        .map(|observations| fit(&observations, &format!(r#"{{{settings},"chains":1,"draws":20}}"#)));
    assert!(plain.variables().iter().all(|variable| plain.draws_of(variable) == mirrored.draws_of(variable)));
    let [plain, mirrored] = [plain, mirrored].map(|fit| fit.units(&UnitOptions::default(), &Silent).unwrap().table);
    // These are summed over the items in the order of the columns, so their last digits may differ.
    let summed = ["wle", "wle_se", "person_fit"];
    assert_eq!(plain.keeping(|name| !summed.contains(&name)), mirrored.keeping(|name| !summed.contains(&name)));
    for name in summed {
        let mut pairs = plain.numbers(name).unwrap().iter().zip(mirrored.numbers(name).unwrap());
        assert!(pairs.all(|(a, b)| (a - b).abs() < 1e-9 || a.is_nan() && b.is_nan()), "{name}");
    }
}

#[test]
fn one_normal_cannot_ignore_a_far_outlier() {
    let random = &mut stream(5, &[]);
    let values = (0..200).map(|index| if index == 0 { 1e6 } else { normal(random) }).collect();
    let fit = fit(&Observations::Values(values), r#"{"population":"normal"}"#);
    let spread = fit.summary("population_sd").unwrap();
    assert!(fit.converged() && (spread.lower..spread.upper).contains(&(1e6 / 200f64.sqrt())), "{spread:?}");
}

#[test]
fn a_default_run_converges_and_a_starved_one_names_what_failed() {
    let observations = Observations::Estimates(eight_schools());
    let converged = fit(&observations, "{}");
    assert!(
        converged.converged()
            && converged.summaries().iter().all(|summary| summary.rhat <= 1.01 && summary.ess_bulk >= 400.0)
    );
    let starved = fit(&observations, r#"{"max_draws":20}"#);
    assert!(!starved.converged() && starved.draws_per_chain() == 20);
    assert!(starved.failures().iter().any(|(variable, reason)| *variable == "clusters" && reason.contains("ESS")));
}

#[test]
fn results_follow_a_change_of_units() {
    let random = &mut stream(2, &[]);
    let values: Vec<_> = (0..80).map(|index| (3.0 * normal(random) + f64::from(index % 2) * 12.0).round()).collect();
    let moved = |value: f64| 1_000.0 * value + 5_000.0;
    let estimates =
        [eight_schools(), eight_schools().iter().map(|&[estimate, noise]| [moved(estimate), 1e6 * noise]).collect()];
    let samples = [values.clone(), values.into_iter().map(moved).collect()].map(Observations::Values);
    for (pair, family) in [
        (estimates.clone().map(Observations::Estimates), "dpm"),
        (estimates.map(Observations::Estimates), "dp"),
        (samples, "dpm"),
    ] {
        // Rounding errors grow along a chain, and can take it out of step. A unit in the sampler would take them all.
        let fits = |seed: u64| {
            let settings = format!(r#"{{"population":"{family}","draws":30,"chains":1,"seed":{seed}}}"#);
            pair.each_ref().map(|observations| fit(observations, &settings))
        };
        let in_step: Vec<_> = (1..=8)
            .map(fits)
            .filter(|[plain, scaled]| plain.draws_of("clusters") == scaled.draws_of("clusters"))
            .collect();
        assert!(in_step.len() >= 4, "{family}: {} of 8 chains stayed in step", in_step.len());
        let [plain, scaled] = in_step[0].each_ref().map(|fit| {
            (fit.units(&UnitOptions::default(), &Silent).unwrap().table, posterior::density::table(fit, None))
        });
        for (plain, scaled, name) in [
            (&plain.0, &scaled.0, "pm"),
            (&plain.0, &scaled.0, "upper"),
            (&plain.0, &scaled.0, "gr"),
            (&plain.1, &scaled.1, "theta"),
        ] {
            let pairs = plain.numbers(name).unwrap().iter().zip(scaled.numbers(name).unwrap());
            assert!(pairs.into_iter().all(|(&plain, scaled)| (moved(plain) - scaled).abs() < 0.1), "{family}, {name}");
        }
    }
}

#[test]
fn rounded_values_grow_no_spikes() {
    let random = &mut stream(3, &[]);
    for spread in [1.0, 4.0] {
        let fit = fit(&Observations::Values((0..3_000).map(|_| (spread * normal(random)).round()).collect()), "{}");
        let density = posterior::density::table(&fit, None);
        let heights = density.numbers("mean").unwrap();
        let is_mode = |three: &&[f64]| three[1] > three[0].max(three[2]) && three[1] > 0.01 / spread;
        assert_eq!(heights.windows(3).filter(is_mode).count(), 1, "spread {spread}");
    }
}

#[test]
fn no_heterogeneity_is_invented() {
    let random = &mut stream(4, &[]);
    for family in ["dpm", "dp", "normal"] {
        let fit = fit(
            &Observations::Estimates((0..200).map(|_| [7.0 + normal(random), 1.0]).collect()),
            &format!(r#"{{"population":"{family}"}}"#),
        );
        // With 200 units the data cannot tell an index of 0 from one of about 0.1; five of those errors is 0.5.
        let index = posterior::shape::population_findings(&fit, &UnitOptions::default()).informativeness.unwrap();
        assert!(fit.converged() && index.median < 0.3 && index.lower < 0.05, "{family}: {index:?}");
    }
}

#[test]
fn requests_that_make_no_sense_are_refused_with_the_reason() {
    let test = responses(&[2, 2], vec![vec![Some(1), Some(0)]; 5]);
    let ratings = responses(&[3, 2], vec![vec![Some(2), Some(0)]; 5]);
    let cases = [
        (&test, r#"{"identify":"ability"}"#, "no shape to learn"),
        (&test, r#"{"population":"dp"}"#, "effects only"),
        (&test, r#"{"slope_prior":[0,1]}"#, "--slope-prior needs"),
        (&test, r#"{"difficulty_prior":[0,-1]}"#, "--difficulty-prior needs"),
        (&test, r#"{"base":[0,0,1,1]}"#, "variance above zero"),
        (&test, r#"{"chains":0}"#, "--chains"),
        (&test, r#"{"draws":99999999}"#, "the limit"),
        (&test, r#"{"anchored":[{"item":"9","thresholds":[0]}]}"#, "not in the data"),
        (&ratings, "{}", "pcm, gpcm or grm"),
        (&Observations::Values(vec![2.0; 4]), "{}", "every value is 2"),
        (&Observations::Binomial(vec![[3.0, 2.0]]), "{}", "more than the trials"),
    ];
    for (observations, json, reason) in cases {
        let message = Fit::run(observations.clone().into(), &options(json), &Silent).unwrap_err().to_string();
        assert!(message.contains(reason), "{json}: {message}");
    }
}
