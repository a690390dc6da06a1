//! Mixed formats, reporting scales, bands, item analysis and adaptive tests.

use std::sync::Arc;

use serde_json::json;
use stickbreak::{
    numerics::random::{normal, stream, uniform},
    table::Table,
};

use super::*;

fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + (-logit).exp())
}

/// Six items that are right or wrong, of which the last measures nothing, and two that are scored from 0 to 2.
fn answers(people: usize) -> String {
    let (random, mut text) = (&mut stream(2, &[]), "MC1,MC2,MC3,MC4,MC5,MC6,CR1,CR2".to_owned());
    for _ in 0..people {
        let theta = normal(random);
        let mut right = |logit: f64| usize::from(uniform(random) < logistic(logit));
        let mut row: Vec<usize> = [-1.0, -0.5, 0.0, 0.5, 1.0].map(|location| right(1.5 * (theta - location))).into();
        row.extend([right(0.0), right(1.5 * theta + 1.0) + right(1.5 * theta), right(theta) + right(theta - 1.0)]);
        text += &format!("\n{}", row.iter().map(usize::to_string).collect::<Vec<_>>().join(","));
    }
    text
}

fn fitted(text: &str, mut request: Value) -> Result<Outcome> {
    for (name, value) in
        json!({"command": "irt", "file": "data", "seed": 1, "chains": 2, "draws": 150}).as_object().unwrap()
    {
        request[name] = value.clone();
    }
    run_on(request, &[("data", text), ("models", "item,model\nMC1,2PL\nMC2,3pl\nCR1,grm\nspare,pcm\n")])
}

fn again(fit: &Outcome, request: Value, text: &str) -> Outcome {
    let context =
        Context::new(&()).with_run("fit", Arc::clone(fit.run.as_ref().unwrap())).with_sheet("data", sheet(text));
    Command::from_json(&request.to_string()).unwrap().run(&context).unwrap()
}

fn assert_close(found: &Table, wanted: &Table, tolerance: f64) {
    assert_eq!(found.columns().len(), wanted.columns().len());
    for ((name, found), (_, wanted)) in found.columns().iter().zip(wanted.columns()) {
        let is_close = |(a, b): (&f64, f64)| (a - b).abs() <= tolerance || a.is_nan() && b.is_nan();
        assert!(found.reals().iter().zip(wanted.reals()).all(is_close), "{name}: {found:?} against {wanted:?}");
    }
}

#[test]
fn each_item_has_the_model_of_its_pattern_and_a_run_is_a_bank() {
    let text = answers(300);
    let fit = fitted(&text, json!({"model": "3PL:MC1,MC2,2pl,gpcm:cr*"})).unwrap();
    let items = fit.table("items").unwrap();
    assert_eq!(items.text("model").unwrap(), ["3pl", "3pl", "2pl", "2pl", "2pl", "2pl", "gpcm", "gpcm"]);
    assert!(items.numbers("guessing").unwrap().iter().enumerate().all(|(item, chance)| chance.is_nan() == (item > 1)));
    let [first, second] = ["thurstonian_1", "thurstonian_2"].map(|name| items.numbers(name).unwrap()[6]);
    let [low, high, slope] =
        ["threshold_1", "threshold_2", "discrimination"].map(|name| items.numbers(name).unwrap()[6]);
    let odds = |theta: f64| [(slope * (theta - low)).exp(), (slope * (2.0 * theta - low - high)).exp()];
    assert!(
        (odds(first)[0] + odds(first)[1] - 1.0).abs() < 1e-5 && (odds(second)[1] - odds(second)[0] - 1.0).abs() < 1e-5
    );

    let own = again(&fit, json!({"command": "score", "run": "fit", "file": "data", "reference": [0, 1]}), &text);
    let mut written = Vec::new();
    stickbreak_io::write::csv(fit.table("items_mirt").unwrap(), &mut written).unwrap();
    let tables = [("bank", std::str::from_utf8(&written).unwrap()), ("data", &text)];
    let theirs = run_on(json!({"command": "score", "run": "bank", "file": "data"}), &tables).unwrap();
    assert_close(theirs.table("units").unwrap(), own.table("units").unwrap(), 1e-4);

    let request = json!({"command": "irt", "file": "data", "anchor": "fit", "seed": 1, "chains": 2, "draws": 20});
    let parameters = |fit: &Outcome| fit.table("items").unwrap().select(["threshold_1", "discrimination", "guessing"]);
    assert_close(&parameters(&again(&fit, request, &text)), &parameters(&fit), 1e-9);
}

#[test]
fn an_item_with_two_models_or_none_or_too_few_categories_is_named() {
    let refused = |model: &str, words: &[&str]| assert_refused(fitted(&answers(40), json!({"model": model})), words);
    refused("3pl:MC*,gpcm:*1,CR2", &["MC1 (MC* and *1)"]);
    refused("3pl:MC*,gpcm:CR1", &["no model: CR2"]);
    refused("models", &["no model: MC3, MC4, MC5, MC6, CR2"]);
    refused("3pl:MC*,CR1,gpcm", &["more than two categories", "CR1"]);
    refused("3pl:XY*,gpcm", &["XY*", "matches none"]);
    refused("4pl", &["\"4pl\", which is no model"]);
}

#[test]
fn a_key_scores_only_the_items_that_are_right_or_wrong() {
    let fit =
        fitted("a,b,c\nA,B,2\nB,B,0\nA,C,1\nC,A,0\n", json!({"model": "rasch,pcm:c", "key": ["A", "B"]})).unwrap();
    assert_eq!(fit.table("units").unwrap().column("score").unwrap().reals(), [4.0, 1.0, 2.0, 0.0]);
}

#[test]
fn a_saved_run_changes_scale_as_if_it_had_been_fitted_there() {
    let text = answers(200);
    for (model, usual) in [("pcm", "items"), ("2pl,gpcm:CR*", "standard")] {
        let direct = fitted(&text, json!({"model": model, "scale": "500,100", "cut": [450, 550]})).unwrap();
        let plain = fitted(&text, json!({"model": model})).unwrap();
        let changed =
            again(&plain, json!({"command": "summary", "run": "fit", "scale": "500,100", "cut": [450, 550]}), "a");
        let back = again(&direct, json!({"command": "summary", "run": "fit", "scale": usual}), "a");
        for name in ["items", "score_table", "bands"] {
            assert_close(changed.table(name).unwrap(), direct.table(name).unwrap(), 1e-3);
        }
        assert_close(back.table("items").unwrap(), plain.table("items").unwrap(), 1e-4);
        let shares = |fit: &Outcome| fit.table("bands").unwrap().select(["share"]);
        assert_close(&shares(&back), &shares(&direct), 0.02);
        let longer = |fit| again(fit, json!({"command": "resume", "run": "fit", "draws": 160}), "a");
        assert_close(longer(&changed).table("items").unwrap(), longer(&direct).table("items").unwrap(), 1e-3);
    }
}

#[test]
fn bands_and_the_score_table_agree_with_the_people_and_a_dead_item_is_named() {
    let fit = fitted(&answers(1_500), json!({"model": "pcm", "cut": [-0.5, 0.8], "trait": "fatigue"})).unwrap();
    let [units, bands, table] = ["units", "bands", "score_table"].map(|name| fit.table(name).unwrap());
    for (band, share) in bands.numbers("share").unwrap().iter().enumerate() {
        let chances = units.numbers(&format!("p_band_{}", band + 1)).unwrap();
        assert!((chances.iter().sum::<f64>() / 1_500.0 - share).abs() < 0.01, "band {band}");
    }
    // Under partial credit the total says all that the answers do.
    let totals: Vec<usize> = units.column("score").unwrap().reals().iter().map(|&total| total as usize).collect();
    assert_close(&table.at_rows(&totals).select(["pm", "sd"]), &units.select(["pm", "sd"]), 0.05);
    assert_close(&table.at_rows(&totals).select(["wle", "wle_se"]), &units.select(["wle", "wle_se"]), 1e-4);
    let text = fit.text.to_string();
    let attention = text.split_once("need attention").unwrap().1.lines().nth(2).unwrap();
    assert!(attention.contains("MC6") && attention.contains("large misfit") && text.contains("fatigue"), "{text}");

    let alone = again(&fit, json!({"command": "report", "run": "fit", "item": ["MC6"]}), "a");
    assert!(alone.table("category_curves").unwrap().text("item").unwrap().iter().all(|item| item == "MC6"));
    assert!(alone.page.unwrap().html().contains("Fatigue"));
}

#[test]
fn a_known_item_is_not_said_to_rest_on_its_prior() {
    let request = json!({"command": "irt", "file": "data", "anchor": "bank", "seed": 1, "chains": 1, "draws": 20});
    let tables = [("data", "a,b,c\n1,1,0\n1,1,1\n1,1,0\n"), ("bank", "item,difficulty\na,-2\n")];
    let notes: Vec<String> = run_on(request, &tables).unwrap().notes.iter().map(ToString::to_string).collect();
    assert!(notes.iter().any(|note| note.starts_with("Everyone got b right")), "{notes:?}");
}

/// Each person gets the unused item nearest to a running estimate. `logit` gives that of an item at an ability.
fn adaptive(seed: u64, logit: impl Fn(usize, f64) -> f64) -> String {
    let (random, mut text) = (&mut stream(seed, &[]), "id,item,resp".to_owned());
    for person in 0..1_200 {
        let (theta, mut estimate, mut left) = (normal(random), 0.0, Vec::from_iter(0..40));
        for step in 0..12 {
            let aim = estimate + 0.3 * normal(random);
            left.sort_by(|&a, &b| (location(b) - aim).abs().total_cmp(&(location(a) - aim).abs()));
            let item = left.pop().unwrap();
            let right = u8::from(uniform(random) < logistic(logit(item, theta)));
            estimate += (f64::from(right) - logistic(estimate - location(item))) / (1.25 + 0.25 * f64::from(step));
            text += &format!("\n{person},q{item},{right}");
        }
    }
    text
}

fn location(item: usize) -> f64 {
    (item as f64 - 19.5) / 9.0
}

#[test]
fn a_sound_adaptive_test_passes_its_checks_and_an_unsound_item_does_not() {
    let sound = fitted(&adaptive(1, |item, theta| theta - location(item)), json!({})).unwrap();
    let checks = sound.table("checks").unwrap();
    assert_eq!(checks.column("flagged").unwrap().reals(), [0.0; 3], "{checks:?}");
    assert!(checks.text("finding").unwrap()[0].contains("adaptive") && !sound.text.contains("attention"));
    assert!(sound.notes.iter().all(|note| !note.contains("against the rest")), "{:?}", sound.notes);
    let flawed =
        fitted(&adaptive(1, |item, theta| if item == 20 { -theta } else { theta - location(item) }), json!({}))
            .unwrap();
    assert!(flawed.table("checks").unwrap().text("finding").unwrap()[1].contains("q20, flatter"));
}
