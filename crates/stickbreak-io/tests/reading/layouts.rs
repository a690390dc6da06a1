//! Long sheets, patterns, raw answers, and new people under a saved scoring.

use stickbreak_io::responses::Key;

use super::*;

const LONG: &str = "id,item,resp,rt\n007,q1,1,3\n007,q2,0,3\n007,q10,1,3\nZoë,q1,0,3\nZoë,q10,1,3\nc,q2,1,3\n\
                    c,q10,0,3\nd,q1,1,3\nd,q2,1,3\nd,q10,0,3\nc,q1,NA,3\n";

#[test]
fn long_equals_wide() {
    let reading = Flags::default().read(LONG).unwrap();
    assert_eq!(reading.data, data(CLEAN));
    assert_says(&reading.account.facts, "not used: rt");
    assert_eq!(data(LONG.replacen("id,item,resp", "Person,ITEM, Response", 1)), data(CLEAN));
    let mut flags = Flags::default();
    flags.common.id = Some("who".into());
    flags.columns.item_column = Some("what".into());
    flags.columns.response_column = Some("how".into());
    assert_eq!(flags.data(LONG.replacen("id,item,resp", "who,what,how", 1)), data(CLEAN));
}

#[test]
fn long_keeps_the_order_of_the_wide_sheet_it_came_from() {
    let long = "id,item,resp\nx,work,1\nx,benefit,0\ny,comfort,1\ny,work,0\ny,benefit,1\nz,comfort,0\n";
    assert_eq!(data(long), data("id,comfort,work,benefit\nx,,1,0\ny,1,0,1\nz,0,,\n"));
}

#[test]
fn long_items_can_be_left_out() {
    let mut flags = Flags::default();
    flags.columns.exclude = words("q2");
    assert_eq!(flags.data(LONG), flags.data(CLEAN));
}

#[test]
fn patterns_are_expanded() {
    for name in ["freq", "Frequency", "n", "count"] {
        assert_eq!(data(format!("a,b,{name}\n0,0,2\n0,1,0\n1,1,1\n")), data("a,b\n0,0\n0,0\n1,1\n"));
    }
    assert_refused(Flags::default().read("a,b,freq\n0,0,2.5\n1,1,1\n"), &["column freq, row 1", "whole number"]);
    assert_refused(Flags::default().read("a,b,freq\n0,0,1e18\n1,1,1\n"), &["limit"]);
}

#[test]
fn an_item_named_frequency_is_not_taken_for_one() {
    let text = "pain,frequency\n1,1\n1,0\n0,1\n";
    assert_refused(Flags::default().read(text), &["--frequency frequency", "--items '*,frequency'"]);
    let mut flags = Flags::default();
    flags.columns.items = words("*,frequency");
    assert_eq!(patterns(&flags.data(text)), ["11", "10", "01"]);
}

fn keyed(key: &Key) -> Flags<'_> {
    Flags { test: NewTest { key: Some(key), ..NewTest::default() }, ..Flags::default() }
}

const RAW: &str = "id,q1,q2,q10\n007,B,d,a\nZoë,C,,A\nc,,C,B\nd,b,C,D\n";

#[test]
fn a_key_scores_raw_answers() {
    let keys = [
        Key::InOrder(words("B,C,A")),
        Key::from_sheet(&sheet("Q10,Q1,Q2\nA,B,C\n")).unwrap(),
        Key::from_sheet(&sheet("Item,Key\nq2,C\nq1,B|E\nq10,A\nother,A\n")).unwrap(),
    ];
    for key in &keys {
        assert_eq!(keyed(key).data(RAW), data(CLEAN));
    }
    assert_refused(Flags::default().read(RAW), &["--key", "column q1, row 1 (line 2) holds \"B\""]);
    assert_refused(keyed(&Key::InOrder(words("B,C"))).read(RAW), &["2 answers", "3 items"]);
    assert_refused(keyed(&Key::from_sheet(&sheet("q1,q2\nB,C\n")).unwrap()).read(RAW), &["--exclude q10"]);
}

#[test]
fn a_key_does_not_score_a_missing_code_as_wrong() {
    let key = Key::InOrder(words("1,4"));
    let raw = "a,b\n1,4\n5,8\n2,3\n";
    assert_refused(keyed(&key).read(raw), &["\"8\" in 1 cell", "--missing 8"]);
    let mut flags = keyed(&key);
    flags.common.missing = words("8");
    assert_eq!(patterns(&flags.data(raw)), ["11", "0.", "00"]);
    assert_refused(keyed(&Key::InOrder(words("B,C,A"))).read(RAW.replace(",D", ",9")), &["--missing 9"]);
}

fn score(fitted: &Reading, text: &str) -> Result<Reading> {
    let items = answers(&fitted.data).items();
    responses::read_for_scoring(&sheet(text), &Default::default(), &Default::default(), items, &fitted.account)
}

#[test]
fn new_people_are_matched_by_name() {
    let fitted = Flags::default().read(CLEAN).unwrap();
    let new = score(&fitted, "Q10,id,q1\n1,x,0\n").unwrap();
    assert_eq!(patterns(&new.data), ["0.1"]);
    assert_says(&new.account.cautions, "not answered: q2");
    assert_eq!(score(&fitted, LONG).unwrap().data, fitted.data);
    assert_refused(score(&fitted, "q1,q3\n1,0\n"), &["q3 is not an item of the fit", "--exclude q3"]);
    assert_refused(score(&fitted, "q1,q2\n1,2\n"), &["column q2, row 1 (line 2) holds \"2\""]);
    assert_refused(score(&fitted, "a,b\n1,0\n"), &["none of the fit's items"]);
}

#[test]
fn new_people_are_scored_under_the_saved_rules() {
    let key = Key::InOrder(words("B,C,A"));
    assert_eq!(patterns(&score(&keyed(&key).read(RAW).unwrap(), "q1,q2,q10\nB,A,A\n").unwrap().data), ["101"]);

    let reverse = words("b");
    let mut flags = Flags::default();
    flags.test = NewTest { model: stickbreak::options::ItemModel::Pcm, reverse: &reverse, ..flags.test };
    (flags.common.missing, flags.columns.exclude) = (words("9"), words("town"));
    let fitted = flags.read("a,b,town\n1,1,x\n2,2,x\n3,3,x\n9,3,x\n").unwrap();
    assert_eq!(patterns(&score(&fitted, "a,b,town\n3,3,y\n9,2,y\n").unwrap().data), ["20", ".1"]);
}

#[test]
fn scoring_keeps_an_item_named_like_a_spare_column() {
    use stickbreak_io::{file, responses};

    let text = "id,item,resp,age\na,q1,1,30\na,age,0,30\nb,q1,0,40\nb,age,1,40\n";
    let sheet = file::parse(text.into(), &Default::default()).unwrap();
    let (common, columns) = Default::default();
    let fitted = responses::read(&sheet, &common, &columns, Default::default()).unwrap();
    let items = fitted.data.observations.responses().unwrap().items();
    let scored = responses::read_for_scoring(&sheet, &common, &columns, items, &fitted.account).unwrap();
    assert_eq!(scored.data, fitted.data);
}
