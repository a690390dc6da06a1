//! Covariates, groups and units.

use stickbreak::{data::Covariates, flag};
use stickbreak_io::{
    Cell, Cells,
    structure::{self, Labels, Terms},
};

use super::*;

const TRIALS: &str = "dose,arm,year\n1,b,1990\n2,A,1991\n4,c,NA\n8,b,1993\n";

fn design(sheet: &Sheet, text: &str) -> Result<Covariates> {
    let formula = structure::formula(text)?;
    let terms = Terms::read(sheet, &CommonColumns::default(), &formula, flag::COVARIATES)?;
    terms.covariates(&(0..sheet.rows()).filter(|&row| terms.lacking(row).is_none()).collect::<Vec<_>>())
}

#[test]
fn text_is_sorted_and_only_the_levels_of_whole_rows_count() {
    let all = design(&sheet(TRIALS), "ARM + log(dose)").unwrap();
    assert!(all.names().eq(["arm=b", "arm=c", "log(dose)"]));
    assert_eq!(all.row(2), [0.0, 1.0, 4_f64.ln()]);
    let whole = design(&sheet(TRIALS), "arm * year").unwrap();
    assert!(whole.names().eq(["arm=b", "year", "arm=b:year"]));
    assert_eq!(whole.row(2), [1.0, 1993.0, 1993.0]);
    assert!(design(&sheet("x\n10\n9\n9.0\n2\n"), "factor(x)").unwrap().names().eq(["x=9", "x=10"]));
}

#[test]
fn a_factor_keeps_its_own_order() {
    let cells: Cells = ["low", "high", "mid"].into_iter().map(Cell::Text).collect();
    let sheet = Sheet::new(vec![("x".into(), cells.with_levels(words("none,low,mid,high"), false))]).unwrap();
    assert!(design(&sheet, "x").unwrap().names().eq(["x=mid", "x=high"]));
}

#[test]
fn faults_are_named() {
    assert_refused(design(&sheet(TRIALS), "age"), &["--covariates names age", "dose, arm, year"]);
    assert_refused(design(&sheet("x\n1\n2\nn/a\n"), "x"), &["row 3", "--missing n/a", "factor(x)"]);
    assert_refused(design(&sheet("x\n1\n-2\n"), "log(x)"), &["row 2", "no finite log"]);
    let (coding, options) = (design(&sheet(TRIALS), "arm").unwrap().coding, CommonColumns::default());
    let new = sheet("arm\nc\nd\n");
    let terms = Terms::read_as(&new, &options, &coding).unwrap();
    assert_eq!(terms.covariates(&[0]).unwrap().values, [0.0, 1.0]);
    assert_refused(terms.covariates(&[0, 1]), &["row 2", "\"d\"", "A, b, c"]);
    assert_refused(Terms::read_as(&sheet("x\n1\n"), &options, &coding).map(drop), &["the covariate arm"]);
}

#[test]
fn units_are_text_in_the_order_of_the_table() {
    let sheet = sheet("study\n1.10\n1.1\n1.10\n");
    let units = Labels::units(&sheet, "study", flag::UNIT).unwrap().factor_in_order(&[0, 1, 2]).unwrap();
    assert_eq!((units.levels, units.codes), (words("1.10,1.1"), vec![0, 1, 0]));
}
