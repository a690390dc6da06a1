use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use stickbreak::table::Table;
use stickbreak_commands::{Outcome, Result};

use crate::run;

const TRIAL: &str = "y ~ factor(site) + treated + pretest + (0 + treated | site)";

fn simulated(folder: &Path, family: &str, mut design: Value) -> PathBuf {
    let fixed = json!({"command": "simulate", "kind": "mixed", "family": family, "seed": 1, "out": folder});
    design.as_object_mut().unwrap().extend(fixed.as_object().unwrap().clone());
    run(design).unwrap();
    folder.join("data.csv")
}

fn written(folder: &Path, name: &str, text: &str) -> PathBuf {
    std::fs::write(folder.join(name), text).unwrap();
    folder.join(name)
}

/// A short fit under a normal population.
fn fit(file: &Path, formula: &str, family: &str) -> Result<Outcome> {
    run(json!({"command": "mixed", "file": file, "formula": formula, "family": family, "population": "normal",
        "seed": 1, "chains": 1, "draws": 200, "out": file.with_extension("run"), "force": true}))
}

fn table<'a>(outcome: &'a Outcome, name: &str) -> &'a Table {
    &outcome.tables.iter().find(|(own, _)| own == name).unwrap().1
}

/// A coefficient's mean and standard deviation.
fn coefficient(outcome: &Outcome, term: &str) -> [f64; 2] {
    let table = table(outcome, "coefficients");
    let row = table.text("term").unwrap().iter().position(|own| own == term).unwrap();
    ["mean", "sd"].map(|name| table.numbers(name).unwrap()[row])
}

#[test]
fn a_simulated_trial_is_recovered_in_every_family() {
    for family in ["gaussian", "binomial", "poisson"] {
        let scratch = tempfile::tempdir().unwrap();
        let file = simulated(scratch.path(), family, json!({"units": 30, "site_size": 60, "mean": 0.6}));
        let outcome = fit(&file, TRIAL, family).unwrap();
        for (term, truth) in [("treated", 0.6), ("pretest", 0.5)] {
            let [mean, sd] = coefficient(&outcome, term);
            assert!((mean - truth).abs() < 4.0 * sd && sd < 0.2, "{family}, {term}: {mean} with SD {sd}");
        }
        assert_eq!(table(&outcome, "checks").text("check").unwrap(), ["outliers", "within", "between"]);
        let again = run(json!({"command": "summary", "run": file.with_extension("run")})).unwrap();
        assert_eq!(table(&again, "units"), table(&outcome, "units"), "{family}");
    }
}

/// With an estimated intercept for each, sites of four would inflate both by a third.
#[test]
fn small_sites_do_not_bias_a_logistic_trial() {
    let scratch = tempfile::tempdir().unwrap();
    let design = json!({"units": 1200, "site_size": 4, "size_cv": 0, "mean": 1.5, "spread": 0});
    let outcome = fit(&simulated(scratch.path(), "binomial", design), TRIAL, "binomial").unwrap();
    for (term, truth) in [("treated", 1.5), ("pretest", 0.5)] {
        let [mean, sd] = coefficient(&outcome, term);
        assert!((mean - truth).abs() < 3.0 * sd && 3.0 * sd < truth / 3.0, "{term}: {mean} with SD {sd}");
    }
}

#[test]
fn priors_follow_the_units_of_the_outcome_and_the_covariates() {
    let scratch = tempfile::tempdir().unwrap();
    let rows = |stretch: f64, shift: f64| {
        let row = |row: i32| {
            let (unit, x) = (row / 5, f64::from(row * row).sin());
            let y = x + f64::from(unit * 7).cos() + f64::from(row * 3).sin();
            format!("{unit},{},{}\n", x / stretch + shift, y * stretch + shift)
        };
        "unit,x,y\n".to_owned() + &(0..60).map(row).collect::<String>()
    };
    let [plain, scaled] = [(1.0, 0.0), (100.0, 5e3)].map(|(stretch, shift)| {
        let file = written(scratch.path(), "rows.csv", &rows(stretch, shift));
        coefficient(&fit(&file, "y ~ x + (1 | unit)", "gaussian").unwrap(), "x")
    });
    assert!((scaled[0] / 1e4 - plain[0]).abs() < 0.4 * plain[1], "{plain:?} against {scaled:?}");
}

#[test]
fn separation_stays_finite_and_a_factor_can_be_the_outcome() {
    let scratch = tempfile::tempdir().unwrap();
    let row = |row: i32| format!("{},{},{}\n", row / 4, row % 2, ["ill", "well"][row as usize % 2]);
    let text = format!("unit,x,state\n{}9,,well\n10,1,NA\n11,0,ill\n", (0..32).map(row).collect::<String>());
    let outcome = fit(&written(scratch.path(), "rows.csv", &text), "state ~ x + (1 | unit)", "binomial").unwrap();
    assert!((4.0..20.0).contains(&coefficient(&outcome, "x")[0]));
    assert_eq!(table(&outcome, "units").rows(), 9);
    let said = format!("{} {}", outcome.json["reading"], outcome.json["cautions"]);
    for part in ["the event is well", "1 row with no x: row 33 (line 34)", "1 row with no state: row 34"] {
        assert!(said.contains(part), "{said}");
    }
}

#[test]
fn data_that_cannot_support_the_model_are_refused_with_the_reason() {
    let scratch = tempfile::tempdir().unwrap();
    let text =
        "id,site,y,z,x,size,one\n1,a,0,3.5,1,7,1\n2,a,1,2.5,2,7,1\n3,a,1,1,4,7,1\n4,b,0,4,1,9,1\n5,b,1,0,2,9,1\n";
    let file = written(scratch.path(), "rows.csv", text);
    let cases = [
        ("y ~ (1 | id)", "binomial", "cannot tell the units' spread"),
        ("z ~ (1 | id)", "gaussian", "cannot tell the units' spread"),
        ("size ~ (1 | site)", "gaussian", "leaves no residual"),
        ("z ~ (1 | site)", "poisson", "whole number"),
        ("x ~ (1 | site)", "binomial", "factor(x)"),
        ("cbind(y, x) ~ (1 | site)", "poisson", "binomial"),
        ("log(z) ~ (1 | site)", "gaussian", "row 5"),
        ("z ~ x + (x | site)", "gaussian", "z ~ factor(site) + x + (0 + x | site)"),
        ("z ~ factor(site) + size + y + (0 + y | site)", "gaussian", "size is constant"),
        ("y ~ factor(site) + x + (0 + x | site)", "binomial", "only two values"),
    ];
    for (formula, family, part) in cases {
        let refusal = fit(&file, formula, family).err().unwrap().to_string();
        assert!(refusal.contains(part), "{formula}: {refusal}");
    }
    let single = run(json!({"command": "effects", "file": file, "events": "y", "trials": "one"}));
    assert!(single.err().unwrap().to_string().contains("single trial"));
}

#[test]
fn rows_are_predicted_in_known_units_and_in_new_ones() {
    let scratch = tempfile::tempdir().unwrap();
    let file = simulated(scratch.path(), "gaussian", json!({"units": 12, "site_size": 40}));
    let fitted = fit(&file, "y ~ pretest + (1 | site)", "gaussian").unwrap();
    let new = written(scratch.path(), "new.csv", "site,pretest\n3,0\n3,2\nelsewhere,0\n");
    let score = |file: &Path, folder: &Path| run(json!({"command": "score", "run": folder, "file": file})).unwrap();
    let folder = file.with_extension("run");
    let predicted = score(&new, &folder);
    let [mean, lower, upper] = ["mean", "lower", "upper"].map(|name| table(&predicted, "units").numbers(name).unwrap());
    let own = table(&fitted, "units").numbers("pm").unwrap();
    assert!(
        (mean[0] - own[2]).abs() < 0.1 && (mean[1] - mean[0] - 2.0 * coefficient(&fitted, "pretest")[0]).abs() < 1e-9
    );
    assert!(
        (mean[2] - coefficient(&fitted, "intercept")[0]).abs() < 0.15
            && upper[2] - lower[2] > 2.0 * (upper[0] - lower[0])
    );
    assert_eq!(table(&score(&file, &folder), "units").numbers("pm").unwrap(), own);

    let with_own_intercepts = file.with_file_name("trial.csv");
    std::fs::copy(&file, &with_own_intercepts).unwrap();
    fit(&with_own_intercepts, TRIAL, "gaussian").unwrap();
    let runs = [folder, with_own_intercepts.with_extension("run")];
    assert!(run(json!({"command": "compare", "runs": runs})).err().unwrap().to_string().contains("intercept"));
}

#[test]
fn overdispersed_counts_are_flagged_within_units() {
    let scratch = tempfile::tempdir().unwrap();
    let row = |row: usize| format!("{},{}\n", row / 6, [0, 1, 14, 3, 0, 22, 5][row % 7]);
    let file = written(scratch.path(), "rows.csv", &format!("unit,y\n{}", (0..120).map(row).collect::<String>()));
    let outcome = fit(&file, "y ~ (1 | unit)", "poisson").unwrap();
    assert!(table(&outcome, "checks").text("finding").unwrap()[1].contains("dispersion"));
}
