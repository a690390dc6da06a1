//! Folders of each format, which every later release must open. They are never rewritten.

use super::*;

/// A scratch folder with a copy of a saved run in `run`.
fn with_saved(format: u8, kind: &str) -> Scratch {
    let (scratch, saved) =
        (Scratch::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cli/format-{format}/{kind}")));
    files(&saved).into_iter().for_each(|(name, bytes)| scratch.write(&format!("run/{name}"), bytes));
    scratch
}

const FINISHED: [&str; 12] = [
    "irt", "effects", "rasch", "3pl", "graded", "anchors", "ability", "normal", "dp", "binomial", "poisson", "density",
];

/// The named columns of a CSV text.
fn numbers(text: &str) -> std::collections::BTreeMap<String, Vec<Option<f64>>> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let (names, rows) = (reader.headers().unwrap().clone(), reader.records().map(Result::unwrap).collect::<Vec<_>>());
    let column = |place: usize| rows.iter().map(|row| row[place].parse().ok()).collect();
    names.iter().enumerate().map(|(place, name)| (name.to_owned(), column(place))).collect()
}

/// Gives the old draws and unit estimates, and can be scored, reported, compared and resumed.
fn assert_whole(scratch: &Scratch, kind: &str) {
    let (draws, units) = (numbers(&scratch.read("run/draws.csv")), numbers(&scratch.read("run/units.csv")));
    scratch.run("summary run --out again").ends(3, &[]);
    assert_eq!(numbers(&scratch.read("again/draws.csv")), draws, "{kind}");
    let again = numbers(&scratch.read("again/units.csv"));
    // The run's scale may be one of 500 and 100.
    let tolerance = 1e-6 * units.get("sd").into_iter().flatten().flatten().copied().fold(1.0, f64::max);
    for (name, old) in &units {
        let is_close = |(old, new): (&Option<f64>, &Option<f64>)| {
            old.zip(*new).map_or(old == new, |(old, new)| (old - new).abs() < tolerance)
        };
        assert!(old.iter().zip(&again[name]).all(is_close), "{kind}, {name}: {old:?} became {:?}", again[name]);
    }
    scratch.run("score run input.csv").ends(3, &[]);
    scratch.run("report run").ends(3, &[]);
    scratch.run("compare run again").ends(3, &[]);
    scratch.run("resume run --draws 8").ends(3, &["afresh", "run-earlier"]);
    assert_eq!(scratch.read("run/draws.csv").lines().count(), 1 + 2 * 8, "{kind}");
    assert_eq!(numbers(&scratch.read("run-earlier/draws.csv")), draws, "{kind}");
}

#[test]
fn every_run_of_format_1_opens_whole() {
    for kind in FINISHED {
        let scratch = with_saved(1, kind);
        scratch.write("input.csv", scratch.read("run/input.csv"));
        assert_whole(&scratch, kind);
    }
}

#[test]
fn every_run_of_format_2_opens_whole() {
    for kind in ["assessment", "formats", "nested", "tables", "mixed"] {
        let scratch = with_saved(2, kind);
        scratch.write("input.csv", scratch.read("run/input.csv"));
        assert_whole(&scratch, kind);
    }
}

#[test]
fn an_interrupted_run_of_format_1_is_finished_afresh() {
    let scratch = with_saved(1, "interrupted");
    let draws = numbers(&scratch.read("run/draws.csv"));
    scratch.run("resume run --draws 8").ends(3, &["afresh"]);
    assert_eq!(numbers(&scratch.read("run-earlier/draws.csv")), draws);
}

#[test]
fn a_run_needs_no_checkpoint() {
    let scratch = Scratch::new();
    scratch.write("input.csv", "yi,vi\n1,1\n2,2\n0,1\n");
    scratch.run("effects input.csv --chains 2 --draws 6 --out run").ends(3, &[]);
    std::fs::remove_file(scratch.path("run/state/checkpoint.json")).unwrap();
    assert_whole(&scratch, "format 2");
}

const ANSWERS: &str = "id,q1,q2,=q3\n007,1,0,1\nZoë,0,,1\nc,,1,0\nd,1,1,0\ne,0,0,0\nf,1,1,9\n";

#[test]
fn a_saved_test_keeps_its_names_and_scoring() {
    let scratch = with_saved(1, "irt");
    let items = scratch.read("run/items.csv");
    let json = scratch.run("summary run --json").ends(3, &[]).json();
    let saved_difficulty: f64 = items.lines().nth(1).unwrap().split(',').nth(3).unwrap().parse().unwrap();
    assert!((json["items"][0]["difficulty"].as_f64().unwrap() - saved_difficulty).abs() < 1e-12);
    assert_eq!([&json["units"][0]["id"], &json["items"][2]["item"]], ["007", "=q3"]);

    scratch.write("new.csv", ANSWERS);
    assert_eq!(scratch.run("score run new.csv --json").ends(3, &[]).json()["units"], json["units"]);
}

#[test]
fn saved_effects_keep_their_names() {
    let scratch = with_saved(1, "effects");
    let json = scratch.run("summary run --json").ends(3, &[]).json();
    assert_eq!([&json["units"][0]["id"], &json["units"][7]["id"]], ["A", "H"]);
    assert_eq!(json["units"][0]["estimate"].as_f64(), Some(28.0));
}
