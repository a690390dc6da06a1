//! Ordered categories, and anchored items.

use stickbreak::options::{Anchor, ItemModel};
use stickbreak_io::anchors;

use super::*;

fn ordinal<'a>() -> Flags<'a> {
    Flags { test: NewTest { model: ItemModel::Pcm, ..NewTest::default() }, ..Flags::default() }
}

fn codes(data: &Dataset) -> Vec<Vec<i64>> {
    answers(data).items().iter().map(|item| item.codes.clone()).collect()
}

const RATINGS: &str = "a,b,c\n1,2,1\n2,3,2\n3,4,4\n4,5,5\n5,1,5\n";

#[test]
fn categories_start_at_zero_or_one() {
    let from_one = ordinal().data("a,b\n1,3\n2,2\n3,1\n");
    let from_zero = ordinal().data("a,b\n0,2\n1,1\n2,0\n");
    assert_eq!(patterns(&from_one), ["02", "11", "20"]);
    assert_eq!(patterns(&from_zero), patterns(&from_one));
    assert_eq!((&codes(&from_one)[0], &codes(&from_zero)[0]), (&vec![1, 2, 3], &vec![0, 1, 2]));
}

#[test]
fn each_item_has_its_own_number_of_categories() {
    let data = ordinal().data("yes,part,rating\n0,0,1\n1,1,2\n1,2,3\n0,2,4\n");
    assert_eq!(codes(&data), [vec![0, 1], vec![0, 1, 2], vec![1, 2, 3, 4]]);
}

#[test]
fn an_unchosen_category_is_named_and_shifts_nothing() {
    let reading = ordinal().read(RATINGS).unwrap();
    assert_eq!(patterns(&reading.data)[2], "233");
    assert_says(&reading.account.cautions, "Nobody chose category 3 of c");

    let reading = ordinal().read("a,b,c\n0,1,0\n1,2,1\n2,3,2\n3,3,2\n").unwrap();
    assert_eq!(codes(&reading.data)[1], [0, 1, 2, 3]);
    assert_says(&reading.account.cautions, "category 0 of b");
    assert_says(&reading.account.cautions, "top category, 3, of c");
}

#[test]
fn a_stray_code_stops_the_run() {
    for stray in ["7", "9", "99", "-1", "-9.5"] {
        let (cited, flag) = (format!("column b, row 6 (line 7) holds \"{stray}\""), format!("--missing {stray}"));
        assert_refused(ordinal().read(format!("{RATINGS}1,{stray},1\n")), &[&cited, &flag]);
    }
    assert_refused(ordinal().read(format!("{RATINGS}8,8,9\n9,8,9\n")), &["--missing 8,9"]);
    let seven_points = "a,b\n1,2\n2,1\n3,4\n4,3\n5,6\n6,5\n7,7\n";
    assert_eq!(codes(&ordinal().data(seven_points))[0].len(), 7);
    assert_refused(ordinal().read(format!("{seven_points}9,9\n")), &["--missing 9"]);
}

#[test]
fn a_long_scale_keeps_its_nines() {
    let rows: String = (0..=10).map(|code| format!("{code},{},{}\n", 10 - code, code / 3 * 3)).collect();
    assert_eq!(codes(&ordinal().data(format!("a,b,c\n{rows}")))[2], (0..=9).collect::<Vec<_>>());
}

#[test]
fn a_reversed_item_keeps_its_codes() {
    let (reverse, mut flags) = (words("b"), ordinal());
    flags.test.reverse = &reverse;
    let data = flags.data(RATINGS);
    assert_eq!(codes(&data)[1], [5, 4, 3, 2, 1]);
    assert_eq!(patterns(&data)[0], "030");
}

#[test]
fn categories_may_be_labels() {
    let (categories, mut flags) = (words("never,at times,often"), ordinal());
    flags.test.categories = &categories;
    assert_eq!(patterns(&flags.data("a,b\nNever,often\nat times,never\n")), ["02", "10"]);
    assert_refused(flags.read("a,b\nnever,often\nalways,never\n"), &["\"always\""]);
}

#[test]
fn a_binary_model_names_the_ordinal_ones() {
    assert_refused(Flags::default().read(RATINGS), &["from 1 to 5", "pcm, gpcm or grm"]);
    assert_refused(Flags::default().read("a,b,c\n0,1,0\n1,0,1\n1,1,2\n"), &["column c, row 3", "pcm, gpcm or grm"]);
}

#[test]
fn anchors_are_read_from_a_table_of_items() {
    let text =
        "item,difficulty,difficulty_sd,threshold_1,threshold_2,discrimination\n'=a,0.5,1,NA,NA,1.5\nb,0,1,-1,1,NA\n";
    let anchor = |item: &str, thresholds: &[f64], discrimination| Anchor {
        item: item.into(),
        thresholds: thresholds.into(),
        discrimination,
        guessing: None,
    };
    let anchors = anchors::read(&sheet(text), None).unwrap().anchors;
    assert_eq!(anchors, [anchor("=a", &[0.5], Some(1.5)), anchor("b", &[-1.0, 1.0], None)]);
    let mut flags = ordinal();
    flags.test.anchors = &anchors;
    assert_eq!(codes(&flags.data("=a,b\n0,0\n1,1\n")), [vec![0, 1], vec![0, 1, 2]]);
    assert_refused(anchors::read(&sheet("item,b\nq,1\n"), None), &["difficulty"]);
    assert_refused(anchors::read(&sheet("item,difficulty\nq,1\nq,2\n"), None), &["second time in row 2"]);
}

#[test]
fn an_anchored_item_keeps_the_codes_that_its_thresholds_belong_to() {
    let bank =
        anchors::read(&sheet("item,categories,threshold_1,threshold_2\na,0 1 2,0,1\nb,2 1 0,0,1\n"), None).unwrap();
    let (reverse, mut flags) = (words("b"), ordinal());
    flags.test = NewTest { anchors: &bank.anchors, labels: &bank.labels, ..flags.test };
    assert_eq!(patterns(&flags.data("a,b\n1,2\n2,1\n")), ["10", "21"]);
    flags.test.reverse = &reverse;
    assert_eq!(patterns(&flags.data("a,b\n1,2\n2,1\n")), ["10", "21"]);
}

#[test]
fn a_code_that_adjoins_the_scale_is_questioned() {
    assert_says(&ordinal().read(format!("{RATINGS}1,6,1\n")).unwrap().account.cautions, "highest codes of b are");
}

#[test]
fn both_of_mirts_forms_give_the_same_anchors() {
    let read = |text: &str| anchors::read(&sheet(text), None).map(|bank| bank.anchors);
    let own = read("item,discrimination,difficulty,guessing\nx,2,-0.25,0\ny,0.5,3,0\n");
    assert_eq!(read(",a1,d,g,u\nx,2,0.5,0,1\ny,0.5,-1.5,0,1\n"), own);
    assert_eq!(read(",a,b,g,u\nx,2,-0.25,0,1\ny,0.5,3,0,1\n"), own);
    let steps = read("item,discrimination,threshold_1,threshold_2\nx,2,-1,0.5\n");
    assert_eq!(read(",a,b1,b2\nx,2,-1,0.5\n"), steps);
    assert_eq!(read(",a1,d1,d2\nx,2,2,-1\n"), steps, "graded");
    assert_eq!(read(",a1,ak0,ak1,ak2,d0,d1,d2\nx,2,0,1,2,0,2,1\n"), steps, "partial credit");
    assert_eq!(read(",a1,d,g,u\nx,2,1,0.2,1\n").unwrap()[0].guessing, Some(0.2));
    assert_refused(read(",a1,d,g,u\nx,2,1,0,0.9\n"), &["upper asymptote"]);
    assert_refused(read(",a1,a2,d\nx,2,1,0\n"), &["second dimension"]);
}

/// Ratings from 1 to 5 of 200 people, who are in order of their level. `is_zero` says which cells hold 0 instead.
fn with_zeros(is_zero: impl Fn(usize, usize) -> bool) -> String {
    let cell =
        |person: usize, item| if is_zero(person, item) { 0 } else { 1 + (person + (person * 7 + item * 23) % 50) / 50 };
    let row = |person| (0..5).map(|item| cell(person, item).to_string()).collect::<Vec<_>>().join(",") + "\n";
    "a,b,c,d,e\n".to_owned() + &(0..200).map(row).collect::<String>()
}

#[test]
fn zeros_from_people_of_every_level_stop_the_run() {
    let rare = with_zeros(|person, item| person % 10 == 3 && item == person / 10 % 5);
    assert_refused(
        ordinal().read(&rare),
        &["only 20 cells of 1000", "row 4", "--missing 0", "--categories 0,1,2,3,4,5"],
    );
    let (scale, mut flags) = (words("0,1,2,3,4,5"), ordinal());
    flags.common.missing = words("0");
    assert_eq!(flags.data(&rare), ordinal().data(rare.replace('0', "")));
    flags = ordinal();
    flags.test.categories = &scale;
    assert_eq!(codes(&flags.data(&rare))[0], [0, 1, 2, 3, 4, 5]);
    let common = with_zeros(|person, item| person % 2 == 0 && item == person % 5);
    assert_refused(ordinal().read(common), &["only 100 cells", "--missing 0"]);
}

#[test]
fn zeros_from_the_lowest_people_are_a_category() {
    for lowest in [20, 80] {
        let data = ordinal().data(with_zeros(|person, item| person < lowest && item == person % 5));
        assert_eq!(codes(&data), [[0, 1, 2, 3, 4, 5]; 5]);
    }
}
