//! Commands that start from a run folder.

use super::*;

#[test]
fn resuming_equals_one_longer_run() {
    let scratch = Scratch::new();
    scratch.write("counts.csv", "xi,ni\n0,9\n4,10\n12,12\n5,20\n");
    for fit in [
        "irt lsat7.csv --clusters 3",
        "irt lsat7.csv --model 3pl --population normal",
        "irt ratings_simulated.csv --model grm --items s1,s2,s3",
        "effects eight_schools.csv --population dp",
        "effects counts.csv",
        "density eight_schools.csv --column estimate",
    ] {
        scratch.fit(&format!("{fit} --out short --force"));
        scratch.run("resume short --draws 25").ends(3, &[]);
        scratch.run(&format!("{fit} --out long --force --seed 1 --chains 2 --draws 25")).ends(3, &[]);
        let (short, long) = (scratch.files("short"), scratch.files("long"));
        assert!(short.keys().eq(long.keys()));
        long.iter().for_each(|(name, bytes)| assert!(short[name] == *bytes, "{fit}: {name} differs"));
    }
    scratch.refuses("resume long --draws 5", &["25 already"]);
}

#[test]
fn resume_goes_on_until_converged_and_then_doubles() {
    let scratch = Scratch::new();
    scratch.fit("effects eight_schools.csv --out run");
    let draws = || scratch.run("resume run --json").ends(0, &[]).json()["draws_per_chain"].as_u64().unwrap();
    assert_eq!(2 * draws(), draws());
}

#[test]
fn scoring_the_fitted_people_gives_their_estimates() {
    let scratch = Scratch::new();
    scratch.fit("irt bimodal_simulated.csv --out run --cut 1 --plausible-values 2");
    let units = scratch.read("run/units.csv");
    assert!(scratch.run("score run bimodal_simulated.csv").ends(3, &["Scored 400"]).stdout == units);
    scratch.run("score run bimodal_simulated.csv --out scores.csv").ends(3, &[]);
    assert!(scratch.read("scores.csv") == units);
    scratch.refuses("score run bimodal_simulated.csv --out scores.csv", &["--force"]);
    scratch.refuses("score run lsat7.csv", &["none of the fit's items"]);
}

#[test]
fn anchored_items_keep_their_values() {
    let scratch = Scratch::new();
    for (model, file, parameter) in [("3pl", "lsat7", "guessing"), ("gpcm", "ratings_simulated", "threshold_3")] {
        let first = scratch.fit(&format!("irt {file}.csv --model {model} --out first --force --json")).json();
        let line = format!("irt {file}.csv --model {model} --anchor first/items.csv --force --json {BRIEF}");
        let second = scratch.run(&line).json();
        for name in ["discrimination", parameter] {
            let [before, after] = [&first, &second].map(|json| json["items"][1][name].as_f64().unwrap());
            assert!((before - after).abs() < 1e-12, "{model} {name}: {before} became {after}");
        }
    }
}

#[test]
fn summary_repeats_a_run_or_saves_it_with_other_options() {
    let scratch = Scratch::new();
    scratch.fit("effects eight_schools.csv --out run");
    scratch.run("summary run --out copy").ends(3, &[]);
    assert!(scratch.files("copy") == scratch.files("run"));
    scratch.run("summary run --cut 10 --out copy --force").says(&["share above 10"]);
    assert_eq!(scratch.json("copy/run.json")["unit_settings"]["cut"], 10.0);
}

#[test]
fn report_rewrites_the_page_and_saves_each_figure() {
    let scratch = Scratch::new();
    scratch.write("odd.csv", "<b>x</b>,y,z\n1,0,1\n0,1,1\n1,1,1\n");
    scratch.fit("irt odd.csv --out run");
    let page = scratch.read("run/report.html");
    assert!(page.contains("Everyone got z right") && page.contains("&lt;b") && !page.contains("<b>x"));
    fs::remove_file(scratch.path("run/report.html")).unwrap();
    let json = scratch.run("report run --figures figures --json").ends(3, &[]).json();
    assert!(scratch.read("run/report.html") == page);
    for name in json["figures"].as_array().unwrap().iter().map(|figure| figure["name"].as_str().unwrap()) {
        assert!(scratch.read(&format!("figures/{name}.svg")).contains("<svg"));
        assert!(scratch.path(&format!("figures/{name}.csv")).exists());
    }
    scratch.refuses("report run --out lsat7.csv", &["--force"]);
}

#[test]
fn compare_takes_runs_on_the_same_data() {
    let scratch = Scratch::new();
    scratch.fit("irt lsat7.csv --out rasch");
    scratch.fit("irt lsat7.csv --model 2pl --out 2pl");
    scratch.fit("irt bimodal_simulated.csv --out other");
    let json = scratch.run("compare rasch 2pl --json").ends(3, &[]).json();
    assert_eq!(json["comparison"][0]["elpd_diff"], 0.0);
    assert!(json["comparison"][1]["elpd_diff"].as_f64().unwrap() < 0.0);
    scratch.refuses("compare rasch other", &["different data"]);
}
