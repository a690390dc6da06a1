//! Data that are fitted, with a word of warning.

use super::*;

/// A Guttman scale of six items with ten people at each total, and a column made from each total.
fn cautions(extra: impl Fn(usize) -> bool, more_rows: &str) -> Vec<stickbreak::Message> {
    let row = |person: usize| {
        let cells = (0..6).map(|item| item < person % 7).chain([extra(person % 7)]);
        cells.map(|cell| u8::from(cell).to_string()).collect::<Vec<_>>().join(",") + "\n"
    };
    let text = format!("a,b,c,d,e,f,extra\n{}{more_rows}", (0..70).map(row).collect::<String>());
    Flags::default().read(text).unwrap().account.cautions
}

#[test]
fn sound_data_draw_no_caution() {
    assert_eq!(cautions(|total| total > 2, ""), [""; 0]);
}

#[test]
fn an_item_that_everyone_got_right_or_wrong() {
    assert_says(&cautions(|_| true, ""), "Everyone got extra right");
    assert_says(&cautions(|_| false, ""), "Everyone got extra wrong");
}

#[test]
fn an_item_that_runs_against_the_rest() {
    // The correlation of 0..=6 with whether it is under 3 is -sqrt(3) / 2.
    assert_says(&cautions(|total| total < 3, ""), "correlation: extra (-0.87).");
}

#[test]
fn a_pile_of_zeros() {
    assert_says(&cautions(|total| total > 2, &"0,0,0,0,0,0,0\n".repeat(30)), "40 people have a total of zero");
}

#[test]
fn booklets_that_share_no_items() {
    let booklets = "a,b,c,d\n1,0,,\n0,1,,\n,,1,0\n,,0,1\n";
    assert_says(&Flags::default().read(booklets).unwrap().account.cautions, "2 sets that share no items");
    assert_eq!(Flags::default().read(format!("{booklets},1,1,\n")).unwrap().account.cautions, [""; 0]);
}
