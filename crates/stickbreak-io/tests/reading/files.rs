//! The same table, saved in different ways.

use stickbreak::table::Table;
use stickbreak_io::{Cell, write};

use super::*;

#[test]
fn delimiters_line_ends_and_padding_change_nothing() {
    let body = CLEAN.split_once('\n').unwrap().1;
    let forms = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n"),
        CLEAN.replace('\n', "\n  \n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.trim_end().to_owned(),
        CLEAN.replace("id", " I d "),
        CLEAN.replace("id", "Person_ID"),
        format!("\u{feff}{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        format!("Spring test\n\n{CLEAN}"),
        format!("Spring test, form A\nExported,2024\n{CLEAN}"),
        format!("Spring test,,,\n,,,\n{CLEAN},,,\n,,,\n\n"),
        format!("Spring test, form A;;;\n{}", CLEAN.replace(',', ";")),
        format!("id,q1,q2,q10,\n{body}"),
        format!("\"id\", \"q1\", \"q2\", \"q10\"\n{body}"),
    ];
    for form in forms {
        assert_eq!(Flags::default().read(&form).map(|reading| reading.data), Ok(data(CLEAN)), "{form:?}");
    }
}

#[test]
fn encodings_change_nothing() {
    let marked = format!("\u{feff}{CLEAN}");
    let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let windows: Vec<u8> = CLEAN.chars().map(|letter| letter as u8).collect();
    for form in [little, big, windows] {
        assert_eq!(data(form), data(CLEAN));
    }
}

#[test]
fn answers_and_blanks_may_be_spelled_in_several_ways() {
    for [right, wrong, blank] in
        [["1.0", "0.0", "NA"], ["TRUE", "FALSE", "NaN"], ["True", "false", "."], ["1,0", "0,0", " "]]
    {
        let form = "id;q1;q2;q10\n007;R;W;R\nZoë;W;B;R\nc;B;R;W\nd;R;R;W\n";
        assert_eq!(data(form.replace('W', wrong).replace('B', blank).replace(";R", &format!(";{right}"))), data(CLEAN));
    }
}

#[test]
fn row_names_identify_people() {
    assert_eq!(data(CLEAN.replacen("id", "\"\"", 1)), data(CLEAN));
    let from_write_table = data("\"a\"\t\"b\"\n\"1\"\t0\t1\n\"2\"\t1\t0\n");
    assert_eq!(from_write_table, data("id,a,b\n1,0,1\n2,1,0\n"));
    let beside_an_identifier = Flags::default().read(",id,a,b\n1,x,0,1\n2,y,1,0\n").unwrap();
    assert_eq!(beside_an_identifier.data, data("id,a,b\nx,0,1\ny,1,0\n"));
    assert_says(&beside_an_identifier.account.facts, "not used: ...1");
}

#[test]
fn an_empty_row_between_people_is_a_person() {
    let reading = Flags::default().read("a,b\n1,0\n,\n0,1\n,\n").unwrap();
    assert_eq!(patterns(&reading.data), ["10", "..", "01"]);
    assert_says(&reading.account.cautions, "1 person gave no answers");
}

#[test]
fn items_may_be_numbered_but_a_header_is_needed() {
    assert_eq!(answers(&data("1,2,3\n0,1,1\n1,0,1\n")).items()[2].name, "3");
    assert_refused(try_sheet("0,1,1\n1,0,1\n"), &["line 1 holds data"]);
    assert_refused(Flags::default().read("1\n0\n"), &["bare list"]);
}

#[cfg(feature = "excel")]
#[test]
fn a_workbook_gives_the_same_data() {
    assert_eq!(data(include_bytes!("files/titled.xlsx")), data(CLEAN));
    let two_sheets = include_bytes!("files/two-sheets.xlsx").to_vec();
    assert_refused(try_sheet(&two_sheets), &["sheets Autumn test, Spring test;", "--sheet"]);
    let options = FileOptions { sheet: Some("spring test".into()), ..FileOptions::default() };
    let sheet = file::parse(two_sheets.clone(), &options).unwrap();
    let reading = responses::read(&sheet, &Default::default(), &Default::default(), Default::default());
    assert_eq!(reading.unwrap().data, data(CLEAN));
    assert_refused(try_sheet(&two_sheets[..500]), &["not a sound workbook"]);
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_from_each_writer_gives_the_same_data() {
    let files: [&[u8]; 3] = [
        include_bytes!("files/pandas.parquet"),
        include_bytes!("files/polars.parquet"),
        include_bytes!("files/arrow.parquet"),
    ];
    for bytes in files {
        assert_eq!(data(bytes), data(CLEAN));
        assert_refused(try_sheet(&bytes[..bytes.len() - 9]), &["not Parquet"]);
    }
}

#[test]
fn columns_in_memory_give_the_same_data_and_messages() {
    use Cell::*;
    let read = |last| {
        let columns = [
            ("id", [Text("007"), Text("Zoë"), Text("c"), Text("d")]),
            ("q1", [Number(1.0), Number(-0.0), Number(f64::NAN), last]),
            ("q2", [Logical(false), Empty, Logical(true), Logical(true)]),
            ("q10", [Text("1"), Text("1"), Text("0"), Text("0")]),
        ];
        let sheet = Sheet::new(columns.map(|(name, cells)| (name.to_owned(), cells.into_iter().collect())).into())?;
        responses::read(&sheet, &Default::default(), &Default::default(), Default::default())
    };
    assert_eq!(read(Number(1.0)).unwrap().data, data(CLEAN));
    assert_refused(read(Number(99.0)), &["column q1, row 4 holds \"99\"", "--missing 99"]);
}

#[test]
fn a_name_survives_the_trip_through_a_table_of_items() {
    let names = ["'tis", "=a", "'=a", "''-b", "'", "-1", "'-1"];
    let mut bytes = Vec::new();
    write::csv(&Table::default().with_text("item", names).with_numbers("difficulty", [0.5; 7]), &mut bytes).unwrap();
    let bank = stickbreak_io::anchors::read(&sheet(bytes), None).unwrap();
    assert_eq!(bank.anchors.iter().map(|anchor| &anchor.item).collect::<Vec<_>>(), names);
}

#[test]
fn written_text_cannot_run_as_a_formula() {
    let table = Table::default()
        .with_text("=name", ["=1+1", "-5", "@x", "007", "-a,b", "-inf"])
        .with_numbers("value", [0.1 + 0.2, -1.0, f64::NAN, f64::INFINITY, 1e-300, 0.0]);
    let mut bytes = Vec::new();
    write::csv(&table, &mut bytes).unwrap();
    let expected = "'=name,value\n'=1+1,0.30000000000000004\n-5,-1\n'@x,NA\n007,Inf\n\"'-a,b\",1e-300\n'-inf,0\n";
    assert_eq!(String::from_utf8(bytes).unwrap(), expected);
}
