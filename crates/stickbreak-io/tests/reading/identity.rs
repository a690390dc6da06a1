//! Who is who, and which column is which.

use stickbreak::flag;
use stickbreak_io::responses::Repeats;

use super::*;

fn visits(id: &str) -> String {
    format!("{id},visit,a,b\n1,pre,1,0\n2,pre,0,0\n3,pre,1,1\n4,pre,0,1\n1,post,1,1\n2,post,0,1\n")
}

fn items(list: &str) -> Flags<'static> {
    let mut flags = Flags::default();
    flags.columns.items = words(list);
    flags
}

#[test]
fn an_identifier_is_recognised_beside_named_items_and_its_repeats_stop() {
    for id in ["record_id", "Record ID", "USUBJID", "trainee_id", "TraineeID"] {
        assert_refused(
            items("a,b").read(visits(id)),
            &["1 is in row 1 (line 2) and row 5", "--repeats first", ",visit"],
        );
    }
    let numbered = "id,student_id,a,b\n1,p,1,0\n2,q,0,0\n3,r,1,1\n4,s,0,1\n5,p,1,1\n";
    assert_refused(items("a,b").read(numbered), &["column student_id repeat"]);
    assert_eq!(items("a,b").data(visits("school_id")).units(), 6);
}

#[test]
fn several_columns_make_an_identifier() {
    let mut flags = Flags::default();
    flags.common.id = Some("record_id,visit".into());
    assert_eq!(flags.data(visits("record_id")).ids.unwrap()[3..5], ["4/pre", "1/post"]);
    flags.common.id = Some("class,seat".into());
    let long = "class,seat,item,resp\nA,1,x,1\nB,1,x,0\nA,1,y,0\nB,1,y,1\n";
    assert_eq!(flags.data(long), data("id,x,y\nA/1,1,0\nB/1,0,1\n"));
    assert_eq!(flags.data("class,seat,x,y\na/b,c,1,0\na,b/c,0,1\n").units(), 2);
}

#[test]
fn identifiers_that_look_alike_are_one_person() {
    for twin in ["Zoe\u{308}", "Zoë\u{200b}", "Z\u{ad}oë", "\u{feff}Zoë", "Zoë\u{a0}", "Ｚoë"] {
        assert_refused(Flags::default().read(format!("id,a,b\nZoë,1,0\n{twin},0,1\n")), &["Zoë is in row 1"]);
        assert_eq!(data(format!("id,item,resp\nZoë,a,1\n{twin},b,0\n")), data("id,a,b\nZoë,1,0\n"));
    }
    assert_eq!(data("id,a,b\nZoë,1,0\nZoe,0,1\nx²,1,1\nx2,0,0\n").units(), 4);
}

#[test]
fn the_first_or_the_last_of_repeats_can_be_kept() {
    let log = "id,user_id,item,resp\n1,x,a,\n2,x,a,0\n3,x,b,1\n4,x,a,1\n5,y,a,1\n6,y,b,0\n7,y,b,\n";
    assert_refused(Flags::default().read(log), &["person x, item a", "--repeats first or --repeats last"]);
    for (keep, from_log, from_visits) in
        [(Repeats::First, "01 10", "10 00 11 01"), (Repeats::Last, "11 10", "11 01 11 01")]
    {
        let mut flags = items("a,b");
        flags.columns.repeats = Some(keep);
        let reading = flags.read(log).unwrap();
        assert_eq!(patterns(&reading.data).join(" "), from_log);
        assert_says(&reading.account.facts, "leaves out 3 rows");
        assert_eq!(patterns(&flags.data(visits("id"))).join(" "), from_visits);
        assert_refused(flags.read("a,b\n1,0\n"), &["--repeats needs an identifier"]);
    }
}

#[test]
fn columns_can_be_picked_by_position() {
    for list in ["@2-4", "2:4", "@2,q2,4"] {
        assert_eq!(items(list).data(CLEAN), data(CLEAN));
    }
    let quiz = "id,Twice?,1.0,Root?,1.0,Sign?,2.0\nx,four,1,two,1,plus,0\ny,five,0,two,1,minus,1\n";
    assert_refused(Flags::default().read(quiz), &["--items '@3,@5,@7'"]);
    assert_eq!(items("@3,@5,@7").data(quiz), data("id,Twice?,Root?,Sign?\nx,1,1,0\ny,0,1,1\n"));
    assert_eq!(items("@1-3").data("a,b,a\n1,0,1\n"), data("a@1,b,a@3\n1,0,1\n"));
    assert_eq!(items("3,4").data("id,2,3,4\nx,0,1,0\ny,1,1,1\n"), data("id,3,4\nx,1,0\ny,1,1\n"), "names come first");
}

#[test]
fn a_column_that_describes_people_has_a_row_for_each() {
    let read = |text: &str| {
        let (common, columns, test) = Default::default();
        responses::read_described(&sheet(text), &common, &columns, test, &[(flag::COLUMN, "age".into())])
    };
    for text in [
        "a,age,b,freq\n1,30,0,2\n0,41,1,1\n",
        "id,item,resp,age\nx,a,1,\ny,a,1,30\nz,a,0,41\nx,b,0,30\ny,b,0,30\nz,b,1,41\n",
    ] {
        let (reading, described) = read(text).unwrap();
        assert_eq!(patterns(&reading.data), ["10", "10", "01"]);
        assert_eq!(numbers(stickbreak_io::values::read(&described, &Default::default(), None)), [30.0, 30.0, 41.0]);
    }
    assert_refused(
        read("id,item,resp,age\nx,a,1,30\nx,b,0,31\n"),
        &["row 2 (line 3) holds \"31\" for the same person, x"],
    );
}
