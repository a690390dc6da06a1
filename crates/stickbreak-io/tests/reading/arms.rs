//! Two arms, correlations, intervals and ratios; and the rows that make a unit.

use stickbreak::data::measure::Measure;
use stickbreak_io::effects::{self, Design, EffectColumns, Plan};

use super::*;

fn measured(text: &str, measure: Option<Measure>) -> Result<Reading> {
    effects::read(&try_sheet(text)?, &CommonColumns::default(), &EffectColumns { measure, ..EffectColumns::default() })
}

fn read(text: &str) -> Result<Reading> {
    measured(text, None)
}

fn designed(text: &str, design: &str) -> Result<Reading> {
    let design: Design = serde_json::from_str(design).unwrap();
    effects::read_with(&sheet(text), &CommonColumns::default(), &EffectColumns::default(), Plan::New(&design))
}

#[track_caller]
fn assert_close(reading: Result<Reading>, expected: &[[f64; 2]], tolerance: f64) {
    let found = reading.unwrap().data.observations;
    assert_eq!(found.rows(), expected.len());
    let is_close = |(found, expected): (&f64, &f64)| (found - expected).abs() < tolerance;
    assert!(found.numbers().iter().zip(expected.as_flattened()).all(is_close), "{found:?}");
}

/// The expected values are from metafor 4.8.
#[test]
fn effect_sizes_equal_those_of_escalc() {
    let (counts, means) =
        ("ai,n1i,ci,n2i\n4,123,11,139\n0,20,3,22\n", "Me,Se,Ne,Mc,Sc,Nc\n55,47,155,75,64,156\n27.5,7,4,29,4,3\n");
    let cases = [
        (counts, Measure::Rr, [[-0.889311333920205, 0.325584765003961], [-1.854938370849587, 2.194616977225673]]),
        (counts, Measure::Rd, [[-0.04661636544423, 0.000780068664856], [-0.128364389233954, 0.006716227281054]]),
        (means, Measure::Smd, [[-0.355169640940107, 0.01306467554153], [-0.210773467906138, 0.586506580102846]]),
        (means, Measure::Md, [[-20.0, 40.5080231596361], [-1.5, 17.5833333333333]]),
        (
            "ri,ni\n0.187,109\n-0.4,12\n",
            Measure::Zcor,
            [[0.189226642530929, 1.0 / 106.0], [-0.423648930193602, 1.0 / 9.0]],
        ),
    ];
    for (text, measure, expected) in cases {
        assert_close(measured(text, Some(measure)), &expected, 1e-10);
    }
}

#[test]
fn arms_are_found_under_the_names_of_each_program() {
    let expected = Observations::Tables(vec![[4.0, 16.0, 9.0, 21.0]]);
    for header in [
        "ai,n1i,ci,n2i",
        "event.e,n.e,event.c,n.c",
        "Ee,Ne,Ec,Nc",
        "drug_events,drug_n,placebo_events,placebo_n",
        "Events 1,Total 1,Events 2,Total 2",
    ] {
        assert_eq!(read(&format!("{header}\n4,20,9,30\n")).unwrap().data.observations, expected, "{header}");
    }
    assert_eq!(read("cneg,cpos,tneg,tpos\n21,9,16,4\n").unwrap().data.observations, expected);
    let named = EffectColumns { arms: words("w,x,y,z"), ..EffectColumns::default() };
    let reading = effects::read(&sheet("w,x,y,z\n4,20,9,30\n"), &CommonColumns::default(), &named);
    assert_eq!(reading.unwrap().data.observations, expected);

    let rates = read("x1i,t1i,x2i,t2i\n3,100,7,50\n").unwrap().data;
    assert_eq!(
        (rates.observations, rates.structure.offsets),
        (Observations::Binomial(vec![[3.0, 10.0]]), Some(vec![2_f64.ln()]))
    );
    assert_refused(read("ai,ci,n1i,n2i,m1i,sd1i,m2i,sd2i\n1,2,9,9,1,1,2,1\n"), &["--measure or", "--measure smd"]);
    assert_refused(measured("ai,n1i,ci,n2i\n4,20,9,30\n", Some(Measure::Smd)), &["standardised mean differences"]);
    assert_refused(read("yi,Me,Se,Ne\n1,2,3,4\n"), &["not their precision"]);
}

#[test]
fn rows_that_say_nothing_are_listed_and_bad_ones_refused() {
    let text = "study,ai,n1i,ci,n2i\nA,4,20,9,30\nB,0,20,0,30\nC,0,0,3,30\nD,0,20,3,30\n";
    let Reading { data, account } = read(text).unwrap();
    assert_eq!(data.ids.unwrap(), ["A", "D"]);
    assert_says(&account.cautions, "says nothing of a ratio: B in row 2");
    assert_says(&account.cautions, "an empty arm: C in row 3");
    assert_eq!(measured(text, Some(Measure::Rd)).unwrap().data.ids.unwrap(), ["A", "B", "D"]);
    assert_says(
        &read("x1i,t1i,x2i,t2i\n3,9,7,5\n0,0,2,5\n").unwrap().account.cautions,
        "no time at risk in an arm: row 2",
    );
    for (header, row, column) in [
        ("ai,n1i,ci,n2i", "1,9,-2,9", "ci"),
        ("ai,n1i,ci,n2i", "10,9,2,9", "ai"),
        ("ai,bi,ci,di", "1,2,3,4.5", "di"),
        ("x1i,t1i,x2i,t2i", "1,9,2,0", "t2i"),
        ("m1i,sd1i,n1i,m2i,sd2i,n2i", "1,1,9,2,-1,9", "sd2i"),
        ("ri,ni", "1.2,30", "ri"),
        ("ri,ni", "0.2,3", "ni"),
        ("yi,lower,upper", "-3,-2,1", "yi"),
    ] {
        assert_refused(read(&format!("{header}\n{row}\n")), &[&format!("column {column}, row 1")]);
    }
    assert_refused(read("name,ai,n1i,ci,n2i\nAll,12,50,20,61\nA,4,20,9,30\nB,8,30,11,31\n"), &["row 1", "totals"]);
}

#[test]
fn ratios_are_never_pooled_as_they_stand() {
    let logs = [[-0.893818, 0.384747 * 0.384747], [-1.065822, 0.452789 * 0.452789]];
    let rows = ["0.409091,0.384747,0.192452,0.869595", "0.344444,0.452789,0.141809,0.836631"];
    for header in ["estimate,se,lower,upper", "estimate,other,ci.lb,ci.ub", "OR,other,or.lb,or.ub"] {
        assert_close(read(&format!("{header}\n{}\n", rows.join("\n"))), &logs, 1e-4);
    }
    let revman = format!(
        "Outcome Number,Effect Measure,Effect Estimate,SE,CI Start,CI End\n1,OR,0.4,,0.3,0.6\n1,,{}\n",
        rows.join("\n1,,")
    );
    assert_eq!(read(&revman).unwrap().account.measure, Some(Measure::Or));
    assert_close(read(&revman), &logs, 1e-4);
    // Stata's standard error is that of the ratio itself.
    assert_close(read("or,se,lower,upper\n0.409091,0.157397,0.192452,0.869595\n"), &logs[..1], 1e-4);
    assert_close(read("TE,seTE\n-0.893818,0.384747\n"), &logs[..1], 1e-9);
    assert_close(read("estimate,lower,upper\n5,1.08,8.92\n"), &[[5.0, 4.0]], 1e-3);
    assert_close(read("O-E,Var\n-2,8\n"), &[[-0.25, 0.125]], 1e-12);
    assert_refused(read("rr,se\n0.4,0.2\n"), &["holds ratios"]);
    assert_refused(read("estimate,lower,upper\n1.28,1.14,1.43\n"), &["--measure or", "--measure md"]);
    assert_refused(measured("estimate,se\n0.4,0.2\n", Some(Measure::Or)), &["ratios or their logs"]);
}

#[test]
fn a_study_that_repeats_is_one_unit() {
    let text = "id,study,kind,yi,vi\n1,B,x,1,1\n2,A,y,2,1\n3,B,y,3,1\n";
    let Reading { data, account } = read(text).unwrap();
    assert_eq!(data.ids.unwrap(), ["B", "A"]);
    assert_eq!(data.structure.nesting.unwrap().unit_of_row(), [0, 1, 0]);
    assert_says(&account.facts, "Units: study, which nests 3 rows in 2 units.");
    assert_eq!(designed(text, r#"{"independent":true}"#).unwrap().data.units(), 3);
    assert_eq!(designed(text, r#"{"unit":"kind"}"#).unwrap().data.ids.unwrap(), ["x", "y"]);
    assert_refused(designed(text, r#"{"group":"kind"}"#), &["kind changes within the unit B", "--covariates kind"]);

    assert_eq!(read("school,study,yi,vi\n1,A,1,1\n2,B,2,1\n1,C,3,1\n").unwrap().data.units(), 3);
    let cited = "author,year,yi,vi\nA,1990,1,1\nA,1991,2,1\nB,1990,3,1\n";
    assert_eq!(read(cited).unwrap().data.ids.unwrap(), ["A 1990", "A 1991", "B 1990"]);
    assert_refused(read(&cited.replace("author", "study")), &["--unit study", "--independent"]);
    assert_eq!(read("study,year,yi,vi\n1,1990,1,1\n1,1991,2,1\n2,1990,3,1\n").unwrap().data.units(), 2);
    assert_refused(read("study,paper,yi,vi\nA,1,1,1\nA,2,2,1\nB,2,3,1\n"), &["--unit study or --unit paper"]);
    assert_refused(read("study,yi,vi\nA,1,1\n,2,1\nA,3,1\nB,3,1\n"), &["no value in row 2"]);
}

#[test]
fn a_missing_covariate_is_listed_as_a_missing_estimate_is() {
    let reading = designed("study,yi,vi,dose\nA,1,1,2\nB,2,1,\nC,3,1,5\n", r#"{"covariates":"dose"}"#).unwrap();
    assert_says(&reading.account.cautions, "Left out 1 row with no dose: B in row 2 (line 3).");
    assert_eq!(reading.data.structure.covariates.unwrap().values, [2.0, 5.0]);
}
