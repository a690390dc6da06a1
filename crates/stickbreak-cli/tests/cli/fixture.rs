//! A folder of format 1, which every later release must open.
//!
//! Until that format is released, this rewrites it: `cargo test -p stickbreak-cli rewrite_the_fixture -- --ignored`.

use super::*;

fn fixture() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/format-1")
}

const ANSWERS: &str = "id,q1,q2,=q3\n007,1,0,1\nZoë,0,,1\nc,,1,0\nd,1,1,0\ne,0,0,0\nf,1,1,9\n";

#[test]
fn the_fixture_opens_scores_and_resumes() {
    let scratch = Scratch::new();
    files(&fixture()).into_iter().for_each(|(name, bytes)| scratch.write(&format!("run/{name}"), bytes));
    let (draws, items) = (scratch.read("run/draws.csv"), scratch.read("run/items.csv"));

    let json = scratch.run("summary run --json").ends(3, &[]).json();
    let saved_difficulty: f64 = items.lines().nth(1).unwrap().split(',').nth(3).unwrap().parse().unwrap();
    assert!((json["items"][0]["difficulty"].as_f64().unwrap() - saved_difficulty).abs() < 1e-12);
    assert_eq!([&json["units"][0]["id"], &json["items"][2]["item"]], ["007", "=q3"]);

    scratch.write("new.csv", ANSWERS);
    assert_eq!(scratch.run("score run new.csv --json").ends(3, &[]).json()["units"], json["units"]);

    scratch.run("resume run --draws 8").ends(3, &[]);
    let longer = scratch.read("run/draws.csv");
    assert_eq!(longer.lines().count(), 1 + 2 * 8);
    assert!(longer.lines().take(1 + 5).eq(draws.lines().take(1 + 5)));
}

#[test]
#[ignore = "it changes the repository"]
fn rewrite_the_fixture() {
    let scratch = Scratch::new();
    scratch.write("answers.csv", ANSWERS);
    scratch.run("irt answers.csv --model 2pl --missing 9 --seed 1 --chains 2 --draws 5").ends(3, &[]);
    let _ = fs::remove_dir_all(fixture());
    fs::create_dir_all(fixture().join("state")).unwrap();
    let is_needed = |name: &str| name.starts_with("state/") || ["run.json", "draws.csv", "items.csv"].contains(&name);
    for (name, bytes) in scratch.files("answers-run").into_iter().filter(|(name, _)| is_needed(name)) {
        fs::write(fixture().join(name), bytes).unwrap();
    }
}
