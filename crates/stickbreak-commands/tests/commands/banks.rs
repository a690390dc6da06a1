//! Scores from a bank of known items, each checked by a plain calculation of its own.

use serde_json::json;
use stickbreak::{
    numerics::random::{normal, stream, uniform},
    table::Table,
};

use super::*;

/// In mirt's form: a 3PL, a 2PL, a graded and a partial credit item.
const BANK: &str =
    ",a1,d,g,u,d1,d2,d0\nq1,1.5,0.3,0.2,1,,,\nq2,0.8,-1,0,1,,,\nq3,2.1,,,,1.2,-0.9,\nq4,1.1,,,,0.4,-0.2,0\n";

fn chances(item: usize, theta: f64) -> Vec<f64> {
    let logistic = |logit: f64| 1.0 / (1.0 + (-logit).exp());
    let binary = |right: f64| vec![1.0 - right, right];
    match item {
        0 => binary(0.2 + 0.8 * logistic(1.5 * theta + 0.3)),
        1 => binary(logistic(0.8 * theta - 1.0)),
        2 => {
            let [first, second] = [1.2, -0.9].map(|intercept| logistic(2.1 * theta + intercept));
            vec![1.0 - first, first - second, second]
        }
        _ => {
            let odds = [1.0, (1.1 * theta + 0.4).exp(), (2.2 * theta - 0.2).exp()];
            odds.iter().map(|own| own / odds.iter().sum::<f64>()).collect()
        }
    }
}

fn information(theta: f64) -> f64 {
    let of_item = |item| {
        let [low, at, high] = [-1e-5, 0.0, 1e-5].map(|step| chances(item, theta + step));
        (0..at.len()).map(|k| ((high[k] - low[k]) / 2e-5).powi(2) / at[k]).sum::<f64>()
    };
    (0..4).map(of_item).sum()
}

fn abilities() -> impl Iterator<Item = f64> + Clone {
    (-8_000..8_000).map(|step| (f64::from(step) + 0.5) / 1e3)
}

/// The posterior mean, its standard deviation, and the chance above 0.3, under N(0, 1).
fn posterior(likelihood: impl Fn(f64) -> f64) -> [f64; 3] {
    let masses: Vec<_> = abilities().map(|theta| (theta, likelihood(theta) * (-0.5 * theta * theta).exp())).collect();
    let sum = |of: &dyn Fn(f64) -> f64| masses.iter().map(|&(theta, mass)| mass * of(theta)).sum::<f64>();
    let (total, mean) = (sum(&|_| 1.0), sum(&|theta| theta) / sum(&|_| 1.0));
    [mean, (sum(&|theta| (theta - mean).powi(2)) / total).sqrt(), sum(&|theta| f64::from(theta > 0.3)) / total]
}

fn scored(bank: &str, people: &str, mut request: Value) -> Result<Table> {
    (request["command"], request["run"], request["file"]) = (json!("score"), json!("bank"), json!("people"));
    Ok(run_on(request, &[("bank", bank), ("people", people)])?.table("units").unwrap().clone())
}

#[test]
fn scores_and_the_score_table_are_those_of_plain_sums() {
    let patterns: Vec<[usize; 4]> = (0..36).map(|n| [n % 2, n / 2 % 2, n / 4 % 3, n / 12]).collect();
    let rows: String = patterns.iter().map(|[a, b, c, d]| format!("{a},{b},{c},{d}\n")).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.csv");
    let table = scored(BANK, &format!("q1,q2,q3,q4\n{rows}"), json!({"cut": 0.3, "score_table": path})).unwrap();
    let likelihood =
        |pattern: &[usize; 4], theta| (0..4).map(|item| chances(item, theta)[pattern[item]]).product::<f64>();
    let weights: Vec<f64> = abilities().map(|theta| information(theta).sqrt()).collect();
    for (row, pattern) in patterns.iter().enumerate() {
        let [mean, sd, above] = posterior(|theta| likelihood(pattern, theta));
        let weighted = abilities().zip(&weights).map(|(theta, weight)| (likelihood(pattern, theta) * weight, theta));
        let best = weighted.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
        let error = information(table.numbers("wle").unwrap()[row]).sqrt().recip();
        for (name, exact) in [("pm", mean), ("sd", sd), ("p_above", above), ("wle", best), ("wle_se", error)] {
            let found = table.numbers(name).unwrap()[row];
            assert!((found - exact).abs() < 1e-3, "{name} of {pattern:?} is {found}, not {exact}");
        }
    }
    let written = std::fs::read_to_string(path).unwrap();
    assert_eq!(written.lines().count(), 8);
    for (total, line) in written.lines().skip(1).enumerate() {
        let own = patterns.iter().filter(|pattern| pattern.iter().sum::<usize>() == total);
        let [mean, sd, _] = posterior(|theta| own.clone().map(|pattern| likelihood(pattern, theta)).sum());
        let cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        assert_eq!(cells[1..3], [total as f64, own.count() as f64]);
        assert!((cells[3] - mean).abs().max((cells[4] - sd).abs()) < 1e-4, "{line}");
    }
}

#[test]
fn a_score_depends_on_nobody_else_and_follows_the_scale() {
    let alone = scored(BANK, "q1,q3\n0,2\n", json!({"categories": ["0", "1", "2"]})).unwrap();
    let among = scored(BANK, "q3,q1,q2\n2,0,\n0,0,0\n1,1,1\n", json!({})).unwrap();
    assert_eq!(alone.select(["pm", "sd", "wle"]), among.select(["pm", "sd", "wle"]).at_rows(&[0]));
    let from_one = scored(BANK, "q1,q3\n0,3\n", json!({"scale": "50,10", "cut": [40, 60]})).unwrap();
    let first = |table: &Table, name: &str| table.column(name).unwrap().reals()[0];
    assert!((first(&from_one, "pm") - 50.0 - 10.0 * first(&alone, "pm")).abs() < 1e-6);
    assert!(((1..=3).map(|band| first(&from_one, &format!("p_band_{band}"))).sum::<f64>() - 1.0).abs() < 1e-9);
    assert_eq!(first(&from_one, "band"), 2.0);
}

#[test]
fn every_form_of_one_bank_gives_the_same_scores() {
    let forms = [
        "item,model,threshold_1,threshold_2\nx,pcm,0.5,\ny,PCM,1,-0.5\n",
        ",xsi,se.xsi\nx_Cat1,0.5,0.1\ny_Cat1,1,0.1\ny_Cat2,-0.5,0.1\n",
        "item,alpha,beta,tau.Cat1,tau.Cat2\nx,1,0.5,NA,NA\ny,1,0.25,0.75,-0.75\n",
        "item,xsi.item,AXsi_.Cat1,AXsi_.Cat2,B.Cat1.Dim1,B.Cat2.Dim1\nx,0.5,0.5,NA,1,0\ny,0.25,1,0.5,1,2\n",
        ",a1,d,d0,d1,d2\nx,1,-0.5,,,\ny,1,,0,-1,-0.5\n",
    ];
    let scores = forms.map(|bank| scored(bank, "x,y\n0,1\n1,2\n1,0\n", json!({})).unwrap().select(["pm", "sd", "wle"]));
    assert!(scores.iter().all(|own| *own == scores[0]), "{scores:?}");
}

#[test]
fn what_a_bank_cannot_settle_is_refused() {
    let refused = |bank, people, request, words: &[&str]| assert_refused(scored(bank, people, request), words);
    refused(BANK, "q1,q9\n0,1\n", json!({}), &["q9", "not an item of the bank"]);
    refused(BANK, "q3,q4\n1,2\n", json!({}), &["lowest category is 0 or 1"]);
    refused(BANK, "q3\n0\n", json!({"model": "3pl:q1,2pl:q2,gpcm"}), &["q3 (graded response)"]);
    refused(BANK, "q1\n0\n", json!({"cut": [1, -1]}), &["-1 comes after 1"]);
    refused(BANK, "q1\n0\n", json!({"plausible_values": 5}), &["own population"]);
    refused("item,a,b1,b2\nx,1,0,1\n", "x\n0\n", json!({}), &["graded or partial credit"]);
    refused("item,a,b\nx,,0\ny,2,1\n", "x,y\n0,1\n", json!({}), &["item x", "has no discrimination"]);
    refused("item,a,b\nx,0.1,50\n", "x\n0\n", json!({}), &["no standard scale", "reference"]);
}

#[test]
fn person_fit_flags_its_nominal_share_and_those_who_answer_at_random() {
    let (random, people, items) = (&mut stream(1, &[]), 8_000, 30);
    let parameters = |item: usize| (0.8 + 0.4 * (item % 4) as f64, 4.0 * item as f64 / 29.0 - 2.0);
    let bank: String =
        (0..items).map(|item| format!("q{item},{},{}\n", parameters(item).0, parameters(item).1)).collect();
    let mut text = (0..items).map(|item| format!("q{item}")).collect::<Vec<_>>().join(",");
    for person in 0..people + 200 {
        let theta = normal(random);
        let chance = |(slope, location): (f64, f64)| 1.0 / (1.0 + (slope * (location - theta)).exp());
        let answer = |item| u8::from(uniform(random) < if person < people { chance(parameters(item)) } else { 0.5 });
        text += &format!("\n{}", (0..items).map(answer).map(|own| own.to_string()).collect::<Vec<_>>().join(","));
    }
    let table = scored(&format!("item,a,b\n{bank}"), &text, json!({})).unwrap();
    let share = |fits: &[f64]| fits.iter().filter(|&&fit| fit < -1.645).count() as f64 / fits.len() as f64;
    let (sound, careless) = table.numbers("person_fit").unwrap().split_at(people);
    // Four standard errors.
    assert!((share(sound) - 0.05).abs() < 0.01, "{}", share(sound));
    assert!(share(careless) > 0.9, "{}", share(careless));
}
