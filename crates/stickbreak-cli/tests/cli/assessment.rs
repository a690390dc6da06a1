//! Tests with groups, covariates, item bias and survey weights, from the file to the tables.

use stickbreak::numerics::random::{normal, stream, uniform};
use stickbreak::numerics::special::logistic;

use super::*;

/// Group `b` is half a logit higher, and finds the first item 1.5 logits harder. There are four paired replicates.
fn survey(people: usize) -> String {
    let (random, mut text) = (&mut stream(1, &[]), "id,country,age,w,r1,r2,r3,r4,q1,q2,q3,q4,q5,q6,q7,q8\n".to_owned());
    for person in 0..people {
        let (is_b, age, weight) = (person % 3 == 0, 9 + person % 5, 1 + person % 7);
        let ability = normal(random) + 0.5 * f64::from(is_b) + 0.3 * (age as f64 - 11.0);
        let age = if person % 50 == 1 { String::new() } else { age.to_string() };
        text += &format!("p{person},{},{age},{weight}", if is_b { "b" } else { "a" });
        (0..4).for_each(|zone| {
            text += &format!(",{}", if person % 4 == zone { 2 * weight * (person / 4 % 2) } else { weight })
        });
        for item in 0..8 {
            let difficulty = 0.3 * f64::from(item - 4) + 1.5 * f64::from(is_b && item == 0);
            text += if uniform(random) < logistic(ability - difficulty) { ",1" } else { ",0" };
        }
        text += "\n";
    }
    text
}

fn numbers(rows: &Value, name: &str) -> Vec<f64> {
    rows.as_array().unwrap().iter().map(|row| row[name].as_f64().unwrap()).collect()
}

const FIT: &str =
    "irt survey.csv --group country --covariates age --sampling-weights w --replicate-weights r? --seed 1";

#[test]
fn an_assessment_gives_its_tables_and_keeps_them() {
    let scratch = Scratch::new();
    scratch.write("survey.csv", survey(900));
    let line = format!("{FIT} --dif --plausible-values 5 --chains 2 --draws 100 --out run --json");
    let json = scratch.run(&line).ends(3, &["age for 18 people"]).json();
    assert_eq!(numbers(&json["dif"], "flagged"), [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
    let [slopes, errors] = ["mean", "sd"].map(|name| numbers(&json["coefficients"], name));
    assert!((slopes[1] - 0.3).abs() < 4.0 * errors[1] && json["coefficients"][3]["term"] == "age missing");

    // The weighted mean and its error, from units.csv alone.
    let (units, weights) = (&json["units"], numbers(&json["units"], "w"));
    let mean = |values: &[f64], zone: usize| {
        let weight =
            |person: usize| weights[person] * if person % 4 == zone { (2 * (person / 4 % 2)) as f64 } else { 1.0 };
        (0..900).map(|person| weight(person) * values[person]).sum::<f64>() / (0..900).map(weight).sum::<f64>()
    };
    let sets = [1, 2, 3, 4, 5]
        .map(|set| numbers(units, &format!("pv{set}")))
        .map(|values| [9, 0, 1, 2, 3].map(|zone| mean(&values, zone)));
    let estimate = sets.iter().map(|set| set[0] / 5.0).sum::<f64>();
    let within: f64 = sets.iter().flat_map(|set| set.map(|value| (value - set[0]).powi(2) / 5.0)).sum();
    let between: f64 = sets.iter().map(|set| (set[0] - estimate).powi(2) / 4.0).sum();
    assert!((numbers(&json["weighted"], "estimate")[0] - estimate).abs() < 1e-9);
    assert!((numbers(&json["weighted"], "se")[0] - (within + 1.2 * between).sqrt()).abs() < 1e-9);

    assert_eq!(scratch.run("summary run --json").ends(3, &[]).json()["units"], *units);
    assert!(
        ["Item bias", "surveyed population", "whole population"]
            .iter()
            .all(|part| scratch.read("run/report.html").contains(part))
    );
}

#[test]
fn new_people_gain_nothing_by_their_group_unless_that_is_asked_for() {
    let scratch = Scratch::new();
    scratch.write("survey.csv", survey(600));
    scratch.run(&format!("{FIT} --chains 2 --draws 30 --out run")).ends(3, &[]).says(&["paired jackknife"]);
    scratch.write("new.csv", "country,age,w,q1,q2,q3,q4,q5,q6,q7,q8\na,9,2,1,1,0,1,0,0,1,0\nb,13,2,1,1,0,1,0,0,1,0\n");
    let score = |flags: &str| {
        numbers(&scratch.run(&format!("score run new.csv --json{flags}")).ends(3, &[]).json()["units"], "pm")
    };
    let (alone, conditioned) = (score(""), score(" --conditioned"));
    assert!(alone[0] == alone[1] && conditioned[0] < alone[0] && alone[0] < conditioned[1]);
    scratch.write("new.csv", "q1,q2,q3,q4,q5,q6,q7,q8\n1,1,0,1,0,0,1,0\n");
    assert!((score("")[0] - alone[0]).abs() < 1e-5);
}

#[test]
fn what_cannot_work_is_refused_with_the_reason() {
    let scratch = Scratch::new();
    let cases = [
        ("g,q1,q2\na,1,0\n,0,1\nb,1,1\n", "--group g", "row 2 (line 3) has no g"),
        ("w,q1,q2\n1,1,0\n-2,0,1\n1,1,1\n", "--sampling-weights w", "holds \"-2\""),
        ("g,x,q1,q2\na,3,1,0\na,3,0,1\nb,5,1,1\nb,5,0,0\n", "--group g --covariates x", "constant in every group of g"),
        ("g,q1,q2,q3,q4\na,1,0,,\na,0,1,,\nb,,,1,0\nb,,,0,1\n", "--group g", "b shares no item with a"),
        ("g,q1,q2\na,1,0\na,0,1\na,1,1\na,0,0\na,1,0\nA.,0,1\n", "--group g", "\"a\" in 5 rows and \"A.\" in 1"),
        ("x,q1,q2\n(1.5),1,0\n2.5-,0,1\n3,1,1\n", "--covariates x", "\"(1.5)\", which is not a number"),
        ("q1,q2\n1,0\n0,1\n", "--dif", "--dif needs --group"),
    ];
    for (table, flags, reason) in cases {
        scratch.write("bad.csv", table);
        scratch.refuses(&format!("irt bad.csv {flags}"), &[reason]);
    }
}
