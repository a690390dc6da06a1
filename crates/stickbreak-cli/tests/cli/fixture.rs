//! Folders of format 1, which every later release must open. They are never rewritten.

use super::*;

/// A scratch folder with a copy of a saved run in `run`.
fn with_saved(kind: &str) -> Scratch {
    let (scratch, saved) =
        (Scratch::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/format-1").join(kind));
    files(&saved).into_iter().for_each(|(name, bytes)| scratch.write(&format!("run/{name}"), bytes));
    scratch
}

/// The run has two chains of five draws.
fn assert_resumes(scratch: &Scratch) {
    let draws = scratch.read("run/draws.csv");
    scratch.run("resume run --draws 8").ends(3, &[]);
    let longer = scratch.read("run/draws.csv");
    assert_eq!(longer.lines().count(), 1 + 2 * 8);
    assert!(longer.lines().take(1 + 5).eq(draws.lines().take(1 + 5)));
}

const ANSWERS: &str = "id,q1,q2,=q3\n007,1,0,1\nZoë,0,,1\nc,,1,0\nd,1,1,0\ne,0,0,0\nf,1,1,9\n";

#[test]
fn a_saved_test_opens_scores_and_resumes() {
    let scratch = with_saved("irt");
    let items = scratch.read("run/items.csv");
    let json = scratch.run("summary run --json").ends(3, &[]).json();
    let saved_difficulty: f64 = items.lines().nth(1).unwrap().split(',').nth(3).unwrap().parse().unwrap();
    assert!((json["items"][0]["difficulty"].as_f64().unwrap() - saved_difficulty).abs() < 1e-12);
    assert_eq!([&json["units"][0]["id"], &json["items"][2]["item"]], ["007", "=q3"]);

    scratch.write("new.csv", ANSWERS);
    assert_eq!(scratch.run("score run new.csv --json").ends(3, &[]).json()["units"], json["units"]);
    assert_resumes(&scratch);
}

#[test]
fn saved_effects_open_and_resume() {
    let scratch = with_saved("effects");
    let json = scratch.run("summary run --json").ends(3, &[]).json();
    assert_eq!([&json["units"][0]["id"], &json["units"][7]["id"]], ["A", "H"]);
    assert_eq!(json["units"][0]["estimate"].as_f64(), Some(28.0));
    assert_resumes(&scratch);
}
