//! Text that is not CSV with a header, and files that are no table.

use std::io::Write;

use super::*;

#[test]
fn spaces_can_part_the_columns() {
    let spaced = "id q1 q2 q10\n007 1 0 1\nZoë 0 NA 1\nc . 1 0\nd 1 1 0\n";
    let aligned =
        "  id  q1  q2 q10\r\n 007   1   0   1 \r\n Zoë   0  NA   1\r\n   c  NA   1   0\r\n   d   1   1   0\r\n";
    for text in [spaced, aligned, &format!("Results, spring\n\n{spaced}")] {
        assert_eq!(data(text), data(CLEAN), "{text}");
    }
    assert_eq!(data("\"a 1\" \"b\"\n\"1\" 0 1\n\"2\" 1 0\n"), data("id,a 1,b\n1,0,1\n2,1,0\n"));
    assert_eq!(numbers(sample("name mass\nx 1,5\ny 2,25\n")), [1.5, 2.25]);
    assert_refused(try_sheet("id a b\nx  1 0\ny    1\nz  0 0\n"), &["line 3 has 2"]);
}

#[test]
fn a_space_in_a_name_or_a_number_parts_nothing() {
    assert_eq!(numbers(sample("reaction time\n1.5\n2.5\n3\n")), [1.5, 2.5, 3.0]);
    assert_eq!(numbers(sample("income\n1 200\n12 500\n1 350\n900\n")), [1200.0, 12500.0, 1350.0, 900.0]);
    assert_refused(sample("net income\n1 200\n2 500\n"), &["--delimiter space", "--delimiter tab"]);
}

#[test]
fn a_bare_list_of_numbers_is_a_sample() {
    for text in ["3.5\n-1\n2e1\n", "3.5 -1 20\n", "3.5, -1, 20", "\u{feff}3.5\r\n\r\n-1\r\n20"] {
        assert_eq!(numbers(sample(text)), [3.5, -1.0, 20.0], "{text}");
    }
    for name in ["0", "2024"] {
        assert_refused(sample(format!("{name}\n3.5\n1.25\n")), &["could be the column's name"]);
    }
    assert_eq!(numbers(sample(",0\n0,1.5\n1,2.5\n")), [1.5, 2.5]);
    assert_eq!(numbers(sample("0\n2\n1\n")), [0.0, 2.0, 1.0]);
}

#[test]
fn a_first_row_of_data_is_never_taken_for_names() {
    for text in
        ["p1,1,0,1\np2,0,0,1\n", "Ann,1,0,1\nBo,0,0,1\nCy,1,1,0\n", "Ann,1.5\nBo,2.25\n", "p1,A,C\np2,A,B\np3,B,C\n"]
    {
        assert_refused(try_sheet(text), &["line 1 holds data"]);
    }
    assert_eq!(numbers(sample("name,2019\nAnn,1.5\nBo,2.25\n")), [1.5, 2.25]);
    assert_eq!(data("id,1,2\nx,1,2\ny,2,1\n".replace(",2\ny,2", ",0\ny,0")).units(), 2);
}

#[test]
fn gzip_is_unpacked() {
    let pack = |text: &str| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    };
    let (packed, (start, end)) = (pack(CLEAN), CLEAN.split_at(23));
    assert_eq!(data(&packed), data(CLEAN));
    assert_eq!(data([pack(start), pack(end)].concat()), data(CLEAN));
    assert_refused(try_sheet(&packed[..packed.len() - 6]), &["not sound gzip"]);
}

#[test]
fn a_layout_that_is_not_read_is_named() {
    let files: [(&[u8], &str); 8] = [
        (b"{\"id\": 1, \"a\": 0}\n{\"id\": 2, \"a\": 1}\n", "JSON Lines"),
        (b"[\n  {\"id\": 1},\n  {\"id\": 2}\n]\n", "it is JSON,"),
        (b"<html><table><tr><td>1", "HTML"),
        (b"s01  10110\ns02  01100\n", "fixed-width"),
        (b"10110\n01100\n", "fixed-width"),
        (b"X\n\0\0\0\x03\0\x04", "an R object"),
        (b"ARROW1\0\0", "Feather"),
        (b"a\0,\0b\0\n\x001\0,\x000\0\n\0", "--encoding utf-16le"),
    ];
    files.into_iter().for_each(|(bytes, name)| assert_refused(try_sheet(bytes), &[name]));
    assert_eq!(data("[1],[2]\n1,0\n").units(), 1);
}

#[test]
fn wide_digits_are_digits() {
    assert_eq!(data(CLEAN.replace("d,1,1,0", "d,１,１,０")), data(CLEAN));
}
