//! Meta-analysis, from the raw table to the figures. Values to compare with are from metafor 4.8.

use super::*;

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// A column of numbers, from a table whose text has no commas.
fn column(text: &str, name: &str) -> Vec<f64> {
    let place = text.lines().next().unwrap().split(',').position(|own| own == name).unwrap();
    text.lines().skip(1).map(|line| line.split(',').nth(place).unwrap().parse().unwrap_or(f64::NAN)).collect()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() < tolerance, "{found} is not within {tolerance} of {expected}");
}

#[test]
fn a_meta_regression_agrees_with_metafor_and_predicts_at_given_covariates() {
    let scratch = Scratch::new();
    let line = "effects bcg.csv --measure rr --covariates ablat --population normal --seed 1 --out run --json";
    let json = scratch.run(line).ends(0, &[]).json();
    let (intercept, slope) = (number(&json["coefficients"][0]["mean"]), number(&json["coefficients"][1]["mean"]));
    assert_near(slope, -0.029102, 0.0072 / 2.0);
    let found = &json["population"]["heterogeneity"];
    assert_near(number(&found["q"]), 30.733090010749, 1e-8);
    assert_near(number(&found["p"]), 0.001214290987, 1e-10);
    let variance = number(&json["population"]["spread"]["median"]).powi(2);
    assert_near(number(&found["i_squared"]["median"]), variance / (variance + 0.035286188139), 1e-5);

    scratch.write("places.csv", "ablat\n10\n50\n");
    let predicted = scratch.run("score run places.csv").ends(0, &["predictions"]).stdout;
    for (row, latitude) in [10.0, 50.0].into_iter().enumerate() {
        let at = |name| column(&predicted, name)[row];
        assert_near(at("centre"), intercept + slope * latitude, 0.03);
        assert_near(at("natural_centre"), at("centre").exp(), 1e-5);
        assert!(at("prediction_lower") < at("centre_lower") && at("centre_upper") < at("prediction_upper"));
    }
    assert_eq!(scratch.run("score run bcg.csv --json").ends(0, &[]).json()["units"], json["units"]);
    assert!(scratch.read("run/report.html").contains("The risk ratio against ablat"));
    scratch.refuses("effects bcg.csv --covariates ablat+height", &["height"]);
}

#[test]
fn the_scale_and_the_level_reach_the_summary_the_cut_and_the_forest() {
    let scratch = Scratch::new();
    let line = "effects bcg.csv --population normal --cut 0.5 --level 80 --unit-draws 4000 --seed 1 --out run";
    scratch.run(line).ends(0, &[]).says(&["(odds ratio), with 80% intervals", "share above 0.5", "I-squared"]);
    let (units, draws) = (scratch.read("run/units.csv"), scratch.read("run/unit_draws.csv"));
    let first = column(&draws, "theta[Aronson 1948]");
    let above = |cut: f64| first.iter().filter(|&&draw| draw > cut).count() as f64 / 4000.0;
    assert_near(above(0.5_f64.ln()), column(&units, "p_above")[0], 0.04);
    assert_near(above(column(&units, "upper")[0]), 0.1, 0.025);
    assert_near(column(&units, "p_bottom").iter().sum(), 1.3, 1e-4);

    let json = scratch.run("report run --figures figures --json").ends(0, &[]).json();
    let forest = json["figures"].as_array().unwrap().iter().find(|figure| figure["name"] == "forest").unwrap();
    assert_eq!((&forest["x"]["log"], number(&forest["x"]["rules"][0])), (&Value::Bool(true), 1.0));
    // The conditional estimate, as R's fisher.test gives it.
    assert_near(column(&scratch.read("figures/forest.csv"), "estimate")[0], 0.392418, 1e-4);
    assert!(scratch.read("figures/forest.svg").contains("4/123"));
    scratch.run("summary run --transform none --level 95").ends(0, &[]).says(&["(log odds ratio), with 95% intervals"]);
    scratch.refuses("summary run --cut 0", &["above 0"]);
    scratch.refuses("effects bcg.csv --transform tanh", &["does not suit"]);
}

#[test]
fn influence_matches_a_fit_without_the_study() {
    let scratch = Scratch::new();
    let fit = |file: &str| {
        let line = format!("effects {file} --measure rr --population normal --base=0,4,2,0.5 --draws 4000 --seed 1");
        number(&scratch.run(&format!("{line} --json")).ends(0, &[]).json()["population"]["centre"]["mean"])
    };
    let table = scratch.read("bcg.csv");
    scratch.write(
        "less.csv",
        table.lines().filter(|line| !line.starts_with("Comstock 1976")).collect::<Vec<_>>().join("\n"),
    );
    let shift = fit("less.csv") - fit("bcg.csv");
    assert!(shift < -0.03);
    assert_near(column(&scratch.read("bcg-run/influence.csv"), "shift")[12], shift, 0.02);
}

#[test]
fn an_offset_is_the_log_of_an_expected_count() {
    let scratch = Scratch::new();
    let rows = [(3, 4.0), (12, 6.5), (0, 2.0), (30, 33.0), (9, 5.0), (20, 11.0)];
    let rows = rows.map(|(events, expected): (u8, f64)| format!("{events},{expected},1,{}\n", expected.ln()));
    scratch.write("sites.csv", format!("observed,expected,one,risk\n{}", rows.concat()));
    let means = |flags: &str| {
        let line =
            format!("effects sites.csv --population normal --base=0,1,2,0.3 --draws 4000 --seed 1 --force {flags}");
        scratch.run(&line).ends(0, &[]).says(&["ratio)"]);
        column(&scratch.read("sites-run/units.csv"), "pm")
    };
    means("").into_iter().zip(means("--exposure one --offset risk")).for_each(|(a, b)| assert_near(a, b, 0.03));
}

#[test]
fn a_column_that_groups_the_units_is_flagged_until_it_is_used() {
    let scratch = Scratch::new();
    let row = |row: usize| {
        let effect = (1.7 * (row / 4) as f64).sin() + 0.1 * (2.3 * row as f64).sin();
        format!("d{},{},{effect},0.01\n", row / 4, ["x", "y"][row % 2])
    };
    scratch.write("schools.csv", format!("district,arm,yi,vi\n{}", (0..40).map(row).collect::<String>()));
    scratch.run("effects schools.csv --seed 1 --out flat").ends(0, &["--unit district"]);
    assert_eq!(column(&scratch.read("flat/check_groupings.csv"), "flagged"), [1.0, 0.0]);
    scratch.run("report flat").ends(0, &[]).says(&["The shape of the population is no finding"]);
    let nested = scratch.run("effects schools.csv --unit district --covariates arm --seed 1 --out nested --json");
    let json = nested.ends(0, &[]).json();
    assert_eq!((&json["unit_count"], &json["cautions"]), (&10.into(), &Value::Array(Vec::new())));
    let scored = scratch.run("score nested schools.csv").ends(0, &[]).stdout;
    assert_eq!(column(&scored, "pm"), column(&scratch.read("nested/units.csv"), "pm"));
    let [unit, row] = [&json["population"]["prediction"], &json["population"]["heterogeneity"]["new_row"]];
    assert!(number(&row[0]) < number(&row[1]) && (number(&row[1]) - number(&unit[1])).abs() < 0.2);
}

#[test]
fn groups_get_a_population_each_and_contrasts() {
    let scratch = Scratch::new();
    let row = |row: usize| format!("{},{}\n", row % 2, 5.0 * (row % 2) as f64 + (1.3 * row as f64).sin());
    scratch.write("sample.csv", format!("sex,height\n{}", (0..60).map(row).collect::<String>()));
    let json =
        scratch.run("density sample.csv --group sex --population normal --seed 1 --out run --json").ends(0, &[]).json();
    assert_near(number(&json["contrasts"][0]["mean"]), 5.0, 0.3);
    assert!(scratch.read("run/report.html").contains("The distribution of values in each group"));
    scratch.write("new.csv", "sex,height\n2,1\n");
    scratch.refuses("score run new.csv", &["\"2\"", "never saw"]);
    scratch.fit("effects bcg.csv --group alloc --out trials").says(&["Differences between the groups' centres"]);
    assert!(scratch.read("trials/report.html").contains("alloc: systematic"));
}
