use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use stickbreak_commands::{Error, Outcome, Result};

use crate::run;

fn plan() -> Value {
    json!({
        "seed": 1, "replications": 2, "fit": {"draws": 60, "chains": 2},
        "design": [{"shape": ["normal", "bimodal"], "units": 30, "items": 5}, {"kind": "effects", "units": 10}],
        "priors": {"normal": {"population": "normal"}, "dp": {"clusters": 3}},
    })
}

fn study(plan: &Value, out: &Path, more: Value) -> Result<Outcome> {
    let mut request = json!({"command": "study", "plan": plan, "out": out});
    more.as_object().unwrap().iter().for_each(|(name, value)| request[name] = value.clone());
    run(request)
}

fn results(folder: &Path) -> String {
    fs::read_to_string(folder.join("results.csv")).unwrap()
}

#[test]
fn results_are_identical_by_every_route() {
    let scratch = tempfile::tempdir().unwrap();
    let [one, two, shared, first, second, merged, engine] =
        ["1", "2", "s", "a", "b", "m", "e"].map(|name| scratch.path().join(name));
    study(&plan(), &one, json!({"threads": 1})).unwrap();
    study(&plan(), &two, json!({"threads": 2})).unwrap();
    for (shard, own) in [("2/2", &second), ("1/2", &first)] {
        assert_eq!(study(&plan(), own, json!({"shard": shard})).unwrap().json["complete"], false);
        study(&plan(), &shared, json!({"shard": shard})).unwrap();
    }
    assert_eq!(study(&plan(), &merged, json!({"merge": [first, second]})).unwrap().json["ran"], 0);
    let listed = study(&plan(), &engine, json!({"command": "study-tasks"})).unwrap().json;
    for task in listed["tasks"].as_array().unwrap().iter().rev() {
        let result = run(json!({"command": "study-task", "task": task})).unwrap().json;
        run(json!({"command": "study-keep", "out": engine, "result": result})).unwrap();
    }
    assert_eq!(study(&plan(), &engine, json!({})).unwrap().json["ran"], 0);
    assert_eq!(results(&one).lines().count(), 13);
    [two, shared, merged, engine].iter().for_each(|folder| assert_eq!(results(folder), results(&one)));
}

#[test]
fn running_again_does_only_the_rest_and_spares_other_work() {
    let scratch = tempfile::tempdir().unwrap();
    let (out, mut plan) = (scratch.path(), plan());
    fs::write(out.join("results.csv"), "mine").unwrap();
    assert!(matches!(study(&plan, out, json!({})), Err(Error::Invalid(_))) && results(out) == "mine");
    study(&plan, out, json!({"force": true})).unwrap();
    let (before, kept) = (results(out), fs::read_dir(out.join("tasks")).unwrap().flatten().collect::<Vec<_>>());
    fs::remove_file(kept[0].path()).unwrap();
    fs::write(kept[1].path(), "{\"id\":").unwrap();
    assert_eq!(study(&plan, out, json!({})).unwrap().json["ran"], 2);
    assert_eq!(results(out), before);

    plan["design"][0] = json!({"items": 5, "units": 30, "shape": ["skewed", "bimodal", "normal"]});
    plan["priors"]["dp"]["clusters"] = json!(3.0);
    assert_eq!(study(&plan, out, json!({})).unwrap().json["ran"], 4);
    plan["seed"] = json!(2);
    assert!(matches!(study(&plan, out, json!({})), Err(Error::Invalid(why)) if why.contains("not in this plan")));
}

#[test]
fn troubled_fits_are_marked_rows() {
    let mut plan = plan();
    plan["priors"]["dp"]["clusters"] = json!(12);
    let outcome = run(json!({"command": "study", "plan": plan})).unwrap();
    assert_eq!(
        (outcome.status.exit_code(), &outcome.json["failed"], &outcome.json["converged"]),
        (0, &json!(2), &json!(0))
    );
    assert_eq!(outcome.tables[0].1.text("status").unwrap()[8..10], ["not_converged", "failed"]);
}

#[test]
fn summaries_and_ratios_follow_from_the_rows() {
    let outcome = run(json!({"command": "study", "plan": plan()})).unwrap();
    let losses = outcome.tables[0].1.numbers("squared_error_pm").unwrap();
    let [normal, dp] = [[4, 6], [5, 7]].map(|rows| rows.map(|row| losses[row]));
    let close = |found: &Value, expected: f64| {
        assert!((found.as_f64().unwrap() - expected).abs() < 1e-12, "{found} {expected}")
    };
    close(&outcome.json["summary"][3]["squared_error_pm"], (dp[0] + dp[1]) / 2.0);
    close(&outcome.json["summary"][3]["squared_error_pm_mcse"], (dp[0] - dp[1]).abs() / 2.0);
    let row = outcome.json["ratios"].as_array().unwrap().iter().find(|row| row["populations"] == "non-normal").unwrap();
    let ratio = (dp[0] + dp[1]) / (normal[0] + normal[1]);
    close(&row["ratio"], ratio);
    close(
        &row["mcse"],
        ratio * ((dp[0] - dp[1]) / (dp[0] + dp[1]) - (normal[0] - normal[1]) / (normal[0] + normal[1])).abs(),
    );
}

/// A factor far from 1 would wreck the coverage if estimates and truth were on different scales.
#[test]
fn estimates_are_put_on_the_scale_of_the_truth() {
    let plan = json!({
        "seed": 1, "replications": 2, "fit": {"draws": 200, "population": "normal"},
        "design": {"model": ["rasch", "gpcm"], "items": 12, "units": 400, "reliability": 0.88, "reliability_by": "information"},
        "priors": {"items": {}, "ability": {"identify": "ability"}},
    });
    let outcome = run(json!({"command": "study", "plan": plan})).unwrap();
    for row in outcome.json["summary"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["model"] == "gpcm" || row["prior"] == "items")
    {
        assert!(
            (row["coverage"].as_f64().unwrap() - 0.95).abs() < 0.04 && row["squared_error_pm"].as_f64() < Some(0.2),
            "{row}"
        );
    }
}

#[test]
fn a_wrong_plan_is_refused_by_name() {
    for (place, value, cause) in [
        ("/design/0", json!({"unit": 30}), "no setting named unit"),
        ("/design/0", json!({"shape": "wavy"}), "wavy is no shape"),
        ("/design/0", json!({"units": [30, 30]}), "twice"),
        ("/design/0", json!({"units": []}), "empty list"),
        ("/design/1", json!({"kind": "effects", "items": 3}), "are for irt"),
        ("/priors/dp", json!({"cluster": 3}), "no setting named cluster"),
        ("/priors/dp", json!({"seed": 3}), "the study decides"),
        ("/replications", json!(1e15 as u64), "the limit"),
    ] {
        let mut plan = plan();
        *plan.pointer_mut(place).unwrap() = value;
        let refusal = run(json!({"command": "study", "plan": plan}));
        assert!(matches!(&refusal, Err(Error::Invalid(why)) if why.contains(cause)), "{refusal:?}");
    }
}

#[test]
fn the_example_plans_have_their_stated_sizes() {
    for (name, fits) in [("small", 24), ("full", 7_200), ("trials", 1_800)] {
        let path = format!("{}/../../examples/study-{name}.toml", env!("CARGO_MANIFEST_DIR"));
        assert_eq!(run(json!({"command": "study-tasks", "plan": path, "shard": "1/100"})).unwrap().json["fits"], fits);
    }
}
