//! Rows above, among and below the data that are not units.

use super::*;

const BODY: &str = "a1,1,0,1\na2,0,0,1\na3,1,1,0\na4,1,1,1\na5,0,0,0\na6,1,0,1\na7,1,0,0\n";

fn table(above: &str, below: &str) -> String {
    format!("ResponseId,Q1,Q2,Q3\n{above}{BODY}{below}")
}

#[track_caller]
fn assert_skipped(above: &str, below: &str, fact: &str) {
    let reading = Flags::default().read(table(above, below)).unwrap();
    assert_eq!(reading.data, data(table("", "")));
    assert_says(&reading.account.facts, fact);
}

#[test]
fn further_header_rows_are_skipped_openly() {
    let questions = "Response ID,What is 2 + 2?,Name a prime,Is zero even?\n";
    let code = |name| format!(r#""{{""ImportId"":""{name}""}}""#);
    let codes = ["_recordId", "QID1", "QID2", "QID3"].map(code).join(",") + "\n";
    assert_skipped(questions, "", "Skipped row 1 (line 2), \"Response ID\", as part of the header");
    assert_skipped(&format!("{questions}{codes}"), "", "Skipped row 2 (line 3)");
    assert_skipped(",Response,Response,Response\n", "", "part of the header");
    assert_skipped("Points Possible,1,1,1\n", "", "Points Possible");
}

#[test]
fn a_closing_summary_is_skipped_under_any_label() {
    for row in [
        "Overall average,0.71,0.29,0.57",
        "Mittelwert,0.714,0.286,0.571",
        ",0.7,0.3,0.6",
        "合計,5,2,4",
        "Facility,71%,29%,57%",
    ] {
        assert_skipped("", &format!("{row}\n"), "Skipped row 8 (line 9)");
    }
    assert_skipped("", ",,,\nMean,0.71,0.29,0.57\nSD,0.49,0.49,0.53\n", "\"SD\", as a summary");
}

#[test]
fn a_note_below_the_table_is_skipped() {
    assert_skipped("", "Source: the spring survey of pupils,,,\n", "\"Source: the spring survey of pupils\"");
}

#[test]
fn a_header_that_is_repeated_is_skipped() {
    assert_skipped("", "ResponseId,Q1,Q2,Q3\n", "header where it is repeated, in row 8");
}

#[test]
fn a_row_in_doubt_is_named_and_no_flag_is_offered() {
    let subtotal = table("", "").replace("a4,", "Class A,0.67,0.33,0.67\na4,");
    for (text, place) in [
        (subtotal, "row 4 (line 5)"),
        (table("", "Total,1,1,1\n"), "row 8 (line 9)"),
        (table("Overall (all forms),1,0,1\n", ""), "row 1 (line 2)"),
    ] {
        let stickbreak_io::Error::Invalid(message) = Flags::default().read(text).unwrap_err() else { panic!() };
        assert!(message.contains(place) && message.usages().next().is_none(), "{message}");
    }
}

#[test]
fn a_person_with_a_word_for_every_answer_is_a_person() {
    let mut flags = Flags::default();
    flags.common.missing = words("absent");
    for text in [table("a0,absent,absent,absent\n", ""), table("", "a8,absent,absent,absent\n")] {
        assert_eq!(flags.data(text).units(), 8);
    }
}

#[test]
fn values_have_the_same_rows_skipped() {
    let body = "Ash,12.25\nBox,9.5\nElm,14.75\nFir,11.125\n";
    for text in [
        format!("name,height\n,metres\n{body}"),
        format!("Tree,Size\nname,height\n{body}"),
        format!("name,height\n{body}Moyenne,11.90625\n"),
    ] {
        assert_eq!(numbers(sample(text)), [12.25, 9.5, 14.75, 11.125]);
    }
}

#[test]
fn a_last_unit_that_happens_to_be_average_is_kept() {
    assert_eq!(numbers(sample("x\n1\n3\n2\n4\n0\n2\n")).len(), 6);
    assert_eq!(data("a,b\n1,0\n0,0\n0,0\n1,0\n").units(), 4);
}

#[test]
fn a_mean_of_one_column_is_found_by_its_decimals_or_its_label() {
    let body = "name,x\nAsh,12.2\nBox,9.5\nElm,14.7\nFir,11.1\nOak,30.4\nYew,2.2\n";
    for row in ["Wastani,13.35", "Gennemsnit,13.3"] {
        assert_eq!(numbers(sample(format!("{body}{row}\n"))).len(), 6, "{row}");
    }
    let numbered: String = (1..=12).map(|id| format!("{id},{}\n", id * id)).collect();
    assert_refused(sample(format!("id,x\n{numbered}Maximum,144\n")), &["row 13 (line 14), \"Maximum\""]);
}

#[test]
fn a_labelled_mean_may_count_blanks_as_it_likes() {
    let mut flags = Flags::default();
    flags.common.missing = words("-");
    let text = table("", "Overall average,0.71,0.29,0.57\n").replace("a2,0", "a2,-");
    assert_eq!(flags.data(text).units(), 7);
}

#[test]
fn samples_of_units_are_seldom_stopped_and_never_shortened() {
    use proptest::{collection::vec, prelude::*, strategy::ValueTree, test_runner::TestRunner};
    let (mut random, mut stopped) = (TestRunner::deterministic(), 0);
    for round in 0..3000 {
        let values = vec(0..10_i32.pow(1 + round % 4), 5..60).new_tree(&mut random).unwrap().current();
        let rows: String =
            values.iter().enumerate().map(|(at, value)| format!("u{at},{}\n", f64::from(*value) / 10.0)).collect();
        match sample(format!("id,x\n{rows}")) {
            Ok(reading) => assert_eq!(reading.data.units(), values.len()),
            Err(_) => stopped += 1,
        }
    }
    assert!(stopped <= 6, "{stopped} of 3000 is more than the chance of 0.002 that the rule allows");
}
