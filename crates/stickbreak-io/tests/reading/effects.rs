//! Estimates, counts and plain values.

use stickbreak_io::{
    Mark,
    effects::{self, EffectColumns},
    values,
};

use super::*;

fn read(text: &str) -> Result<Reading> {
    effects::read(&try_sheet(text)?, &CommonColumns::default(), &EffectColumns::default())
}

fn observed(text: &str) -> Observations {
    read(text).unwrap().data.observations
}

fn sample(text: &str, options: &CommonColumns) -> Result<Vec<f64>> {
    match values::read(&try_sheet(text)?, options, None)?.data.observations {
        Observations::Values(values) => Ok(values),
        other => panic!("not values: {other:?}"),
    }
}

#[test]
fn columns_are_matched_by_name() {
    let expected = Observations::Estimates(vec![[1.5, 0.25], [-2.0, 4.0]]);
    for header in ["yi,sei", "estimate,se", "Estimate,Std. Error", "tau,se", "tau_hat,SE", "y,sigma"] {
        assert_eq!(observed(&format!("{header}\n1.5,0.5\n-2,2\n")), expected, "{header}");
    }
    assert_eq!(observed("vi,ni,yi\n0.25,10,1.5\n4,20,\u{2212}2\n"), expected);
    assert_eq!(observed("yi;vi\n1,5;0,25\n-2;4\n"), expected);
    assert_eq!(observed("tau,tau_hat,se\n0,1.5,0.5\n0,-2,2\n"), expected);
    let account = read("study,yi,sei,year\nA,1,2,1990\n").unwrap().account;
    assert_eq!(
        account.facts,
        ["Estimates: yi. Standard errors: sei.", "Identifier: study.", "Columns not used: year."]
    );

    assert_refused(read("a,b\n1.5,0.5\n"), &["among a, b", "--estimate"]);
    assert_refused(read("yi,sd\n1.5,0.5\n"), &["--se", "--vi"]);
    assert_refused(read("yi,estimate,se\n1,2,3\n"), &["both yi and estimate"]);
    let named = EffectColumns { estimate: Some("a".into()), se: Some("B".into()), ..EffectColumns::default() };
    let reading = effects::read(&sheet("b,a\n0.5,1.5\n2,-2\n"), &CommonColumns::default(), &named);
    assert_eq!(reading.unwrap().data.observations, expected);
}

#[test]
fn a_variance_and_a_standard_error_must_agree() {
    assert_eq!(observed("yi,vi,sei\n1,0.07,0.265\n2,,3\n"), Observations::Estimates(vec![[1.0, 0.07], [2.0, 9.0]]));
    assert_refused(read("yi,vi,sei\n1,0.25,0.5\n1,0.25,0.25\n"), &["column vi, row 2", "column sei, row 2"]);
    assert_refused(read("yi,vi,sei\n1,0.25,-0.5\n"), &["column sei, row 1"]);
}

#[test]
fn counts_are_binomial_or_poisson() {
    assert_eq!(observed("xi,ni\n0,5\n7,7\n"), Observations::Binomial(vec![[0.0, 5.0], [7.0, 7.0]]));
    assert_eq!(observed("exposure,events\n2.5,9\n"), Observations::Poisson(vec![[9.0, 2.5]]));
    assert_refused(read("xi,ni,ti\n1,2,3\n"), &["--trials", "--exposure"]);
}

#[test]
fn a_bad_number_is_named_by_column_and_row() {
    for (header, row, column) in [
        ("yi,vi", "1,0", "vi"),
        ("yi,vi", "1,-4", "vi"),
        ("yi,sei", "1,-2", "sei"),
        ("yi,vi", "Inf,1", "yi"),
        ("yi,vi", "1,1e999", "vi"),
        ("yi,vi", "n/a,1", "yi"),
        ("xi,ni", "8,7", "xi"),
        ("xi,ni", "1.5,7", "xi"),
        ("xi,ti", "1,0", "ti"),
    ] {
        assert_refused(read(&format!("{header}\nNA,1\n1,2\n{row}\n")), &[&format!("column {column}, row 3 (line 4)")]);
    }
}

#[test]
fn rows_without_an_estimate_are_listed_and_the_rest_keep_their_numbers() {
    let reading = read("yi,vi\n1,1\nNA,1\n2,1\n3,\n").unwrap();
    assert_says(&reading.account.cautions, "2 rows with no yi or vi: row 2 (line 3), row 4 (line 5).");
    assert_eq!(reading.data.ids.unwrap(), ["1", "3"]);
    assert_says(&read("site,yi,vi\nA,1,1\nB,,1\n").unwrap().account.cautions, "B in row 2");
}

#[test]
fn one_column_may_have_decimal_commas_and_a_title() {
    for text in [
        "x\n3.6\n1.833\n2\n",
        "sep=,\nx\n3.6\n1.833\n2\n",
        "# of visits\n3.6\n1.833\n2\n",
        "x\n3,6\n1,833\n2\n",
        "Geyser, 1985\n\nx\n3,6\n1,833\n2\n",
        "id,x\n1,3.6\n2,1.833\n3,2\n",
    ] {
        assert_eq!(sample(text, &CommonColumns::default()), Ok(vec![3.6, 1.833, 2.0]), "{text:?}");
    }
    assert_refused(sample("x\n<0.1\n2\n", &CommonColumns::default()), &["row 1 (line 2)", "not a number"]);
    assert_refused(sample("x,y\n1,2\n", &CommonColumns::default()), &["--column x"]);
}

#[test]
fn thousands_are_never_guessed() {
    let with = |decimal| CommonColumns { decimal, ..CommonColumns::default() };
    let text = "id\tx\na\t1,234\nb\t987\n";
    assert_refused(sample(text, &with(None)), &["1234 or 1.234", "--decimal"]);
    assert_eq!(sample(text, &with(Some(Mark::Point))), Ok(vec![1234.0, 987.0]));
    assert_eq!(sample(text, &with(Some(Mark::Comma))), Ok(vec![1.234, 987.0]));
    assert_refused(read("xi;ni\n5;1.200\n7;950\n"), &["1.2 or 1200"]);
    assert_eq!(sample("id;x\na;1.234,5\nb;1\u{a0}200\n", &with(None)), Ok(vec![1234.5, 1200.0]));
}

#[test]
fn a_far_missing_code_is_pointed_out() {
    let text = "yi,vi\n0.1,1\n0.4,1\n-99,1\n";
    assert_says(&read(text).unwrap().account.cautions, "--missing -99");
    let options = CommonColumns { missing: words("-99"), ..CommonColumns::default() };
    assert_eq!(effects::read(&sheet(text), &options, &EffectColumns::default()).unwrap().data.units(), 2);
}
