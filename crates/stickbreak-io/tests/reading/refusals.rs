//! Input that must stop a fit, and the flag in each message that lets it go on.

use super::*;

fn refused(text: &str, parts: &[&str]) {
    assert_refused(Flags::default().read(text), parts);
}

#[test]
fn missing_codes_are_never_guessed() {
    let text = "a,b,c\n1,9,0\n0,1,99\n9,0,-99\n1,8,96\n0,1,1\n";
    let cited = "\"9\" in 2 cells; column b, row 1 (line 2)";
    refused(text, &[cited, "\"99\" in 1 cell", "--missing 9,8,99,-99,96", "--wrong 9,8,99,-99,96"]);
    let mut flags = Flags::default();
    (flags.common.missing, flags.columns.wrong) = (words("99,-99,96,8.0"), words("9"));
    assert_eq!(patterns(&flags.data(text)), ["100", "01.", "00.", "1..", "011"]);
}

#[test]
fn blanks_can_be_scored_as_wrong() {
    let mut flags = Flags::default();
    flags.columns.wrong = words("NA");
    assert_eq!(patterns(&flags.data(CLEAN)), ["101", "001", "010", "110"]);
}

#[test]
fn a_line_number_counts_blank_lines_under_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        refused(&"Title\n\na,b\n1,0\n\n0,1\n1,0.5\n".replace('\n', end), &["column b, row 3 (line 7) holds \"0.5\""]);
    }
}

#[test]
fn items_coded_one_and_two_say_how_to_go_on() {
    let text = "a,b\n1,2\n2,2\n2,1\n";
    refused(text, &["coded 1 and 2", "--categories 1,2", "column a, row 2"]);
    let categories = words("1,2");
    let data = Flags { test: NewTest { categories: &categories, ..NewTest::default() }, ..Flags::default() }.data(text);
    assert_eq!(patterns(&data), ["01", "11", "10"]);
    assert_eq!(answers(&data).items()[0].codes, [1, 2]);
}

#[test]
fn every_column_that_is_no_item_is_listed() {
    let text = "id,height,female,home town,a,b,c,d,blank,\nx,1.7,1,Graz,1,0,1,0,,7\ny,1.8,0,Linz,0,1,0,1,,8\n";
    let flag = "--exclude 'height,female,home town,blank,...10'";
    refused(text, &["height holds \"1.7\"", "blank has no answers", flag]);
    let mut flags = Flags::default();
    flags.columns.exclude = words("height,female,home town,blank,...10");
    assert_eq!(patterns(&flags.data(text)), ["1010", "0101"]);
    flags.columns = ResponseColumns { items: words("?,FEM*"), ..ResponseColumns::default() };
    let reading = flags.read(text).unwrap();
    assert_says(&reading.account.facts, "Items: female, a, b, c, d.");
    assert_says(&reading.account.facts, "not used: height, home town, blank, ...10");
    flags.columns.items = words("a,e");
    assert_refused(flags.read(text), &["--items names e"]);
}

#[test]
fn repeats_are_shown_with_their_rows() {
    refused("id,a,b\nx,1,0\ny,0,1\nx,1,1\n", &["x is in row 1 (line 2) and row 3 (line 4)"]);
    refused("a,b,a\n1,0,1\n", &["columns 1 and 3 are both named a"]);
    let long = "id,item,resp,wave\nx,a,1,1\nx,b,0,1\nx,a,0,2\n";
    refused(long, &["person x, item a: row 1 (line 2) and row 3 (line 4)", "differ in wave"]);
    refused("id,item,resp\nx,a,1\n,b,0\n", &["row 2 (line 3) names no id"]);
}

#[test]
fn ragged_rows_are_shown() {
    refused("a,b,c\n1,0,1\n1,0\n0,1,1\n1,1,0,1\n1,0,0\n", &["3 cells", "line 3 has 2", "line 5 has 4"]);
    refused("a,b,c\n1,0,1\n1,,0,\n0,1,1\n", &["line 3 has 4"]);
    refused("a,b,note\n1,0,\"open\n0,1,x\n1,1,y\n", &["line 2 is never closed"]);
}

#[test]
fn files_without_data_are_refused() {
    refused("", &["empty"]);
    refused("a,b\n", &["no rows"]);
    refused("\u{1f}\u{8}\0\0", &["not CSV"]);
    refused("id,a,b\nx,1,0\ny,0,1\nTotal,1,1\n", &["row 3", "summary"]);
}

#[test]
fn too_many_items_are_refused() {
    let line = |count, cell: fn(usize) -> String| (0..count).map(cell).collect::<Vec<_>>().join(",");
    let text = |count| format!("{}\n{}\n", line(count, |at| format!("q{at}")), line(count, |_| "1".into()));
    refused(&text(10_001), &["the limit is 10000"]);
    refused(&text(20_001), &["limit of 20000 columns"]);
}
