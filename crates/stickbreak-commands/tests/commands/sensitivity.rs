use serde_json::{Value, json};
use stickbreak_commands::{Error, Status};

use crate::run;

fn fitted(folder: &std::path::Path, population: &str) -> Value {
    run(json!({"command": "simulate", "kind": "effects", "units": 20, "seed": 1, "out": folder})).unwrap();
    let (file, out) = (folder.join("data.csv"), folder.join("run"));
    run(json!({"command": "effects", "file": file, "population": population, "seed": 1, "out": out})).unwrap();
    json!({"command": "sensitivity", "run": out})
}

#[test]
fn each_prior_says_how_it_was_reached() {
    let scratch = tempfile::tempdir().unwrap();
    let mut request = fitted(scratch.path(), "dpm");
    request["versus"] = json!(["1,4", "fixed:12"]);
    request["refit"] = json!("never");
    request["out"] = json!(scratch.path().join("tables"));
    let outcome = run(request).unwrap();
    assert_eq!(outcome.tables[0].1.text("how").unwrap()[..3], ["this run", "reweighted", "unreliable"]);
    assert_eq!((outcome.status, &outcome.json["priors"][2]["alpha"]), (Status::NotConverged, &json!(12.0)));
    assert_eq!(
        std::fs::read_to_string(scratch.path().join("tables/sensitivity_units.csv")).unwrap().lines().count(),
        81
    );
}

#[test]
fn a_normal_population_has_every_prior_but_that_of_the_weights() {
    let scratch = tempfile::tempdir().unwrap();
    let mut request = fitted(scratch.path(), "normal");
    let outcome = run(request.clone()).unwrap();
    assert_eq!(outcome.tables[0].1.text("prior").unwrap()[1..], ["base:0.5", "base:2", "spread:0.5", "spread:2"]);
    assert!(outcome.json["sentence"].as_str().unwrap().starts_with("Under 4 other priors the centre ran from"));
    request["versus"] = json!(["mfm:3"]);
    assert!(matches!(run(request), Err(Error::Invalid(why)) if why.contains("no alpha")));
}
