//! Forms of input, draw for draw, and input that stops a run.

use super::*;

#[test]
fn every_layout_and_format_gives_the_same_draws() {
    let scratch = Scratch::new();
    scratch.fit("irt lsat7.csv");
    let clean = scratch.read("lsat7.csv");
    let (header, body) = clean.split_once('\n').unwrap();
    let rows: Vec<&str> = body.lines().collect();
    let answers = |(person, row): (usize, &&str)| -> String {
        header.split(',').zip(row.split(',')).map(|(item, answer)| format!("{person},{item},{answer}\n")).collect()
    };
    let counted = |rows: &[&str]| format!("{},{}\n", rows[0], rows.len());
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t").replace('\n', "\r\n"));
    let forms: [(&str, Vec<u8>); 7] = [
        ("", format!("LSAT, section 7;;;;\n\n{};;;;\n", clean.replace(',', ";")).into()),
        ("", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("", format!("{header}\n{}\n", rows.iter().rev().copied().collect::<Vec<_>>().join("\n")).into()),
        ("", format!("id,item,resp\n{}", rows.iter().enumerate().map(answers).collect::<String>()).into()),
        ("", format!("{header},freq\n{}", rows.chunk_by(|a, b| a == b).map(counted).collect::<String>()).into()),
        ("--key B,B,B,B,B", format!("{header}\n{}", body.replace('0', "A").replace('1', "B")).into()),
        ("--categories 1,2", format!("{header}\n{}", body.replace('1', "2").replace('0', "1")).into()),
    ];
    for (index, (flags, bytes)) in forms.into_iter().enumerate() {
        scratch.write("form.txt", bytes);
        scratch.fit(&format!("irt form.txt --force {flags}"));
        assert!(scratch.read("form-run/draws.csv") == scratch.read("lsat7-run/draws.csv"), "form {index}");
    }
    let file = fs::File::open(scratch.path("lsat7.csv")).unwrap();
    Output::of(scratch.command(&format!("irt - {BRIEF}")).stdin(file)).ends(3, &[]);
    assert!(scratch.read("stdin-run/units.csv") == scratch.read("lsat7-run/units.csv"));
}

#[cfg(all(feature = "excel", feature = "parquet"))]
#[test]
fn excel_and_parquet_give_the_same_draws() {
    let scratch = Scratch::new();
    scratch.write("clean.csv", "id,q1,q2,q10\n007,1,0,1\nZoë,0,,1\nc,,1,0\nd,1,1,0\n");
    scratch.fit("irt clean.csv");
    let samples = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../stickbreak-io/tests/reading/files"));
    for name in ["titled.xlsx", "polars.parquet"] {
        scratch.write(name, &samples[name]);
        scratch.fit(&format!("irt {name} --out other --force"));
        assert!(scratch.read("other/draws.csv") == scratch.read("clean-run/draws.csv"), "{name}");
    }
}

#[test]
fn bad_input_is_named_and_nothing_is_written() {
    let scratch = Scratch::new();
    for (command, text, parts) in [
        ("irt", "a,b\n1,0\n0,7\n1,1\n", &["column b, row 2", "\"7\""][..]),
        ("irt", "a,b\n1,3\n2,2\n3,1\n", &["pcm, gpcm or grm"]),
        ("irt --model grm", "a,b\n1,3\n2,2\n3,99\n", &["column b, row 3", "--missing 99"]),
        ("irt --identify ability", "a,b\n1,0\n0,1\n", &["ability"]),
        ("effects", "yi,vi\n1,1\n2,0\n", &["column vi, row 2"]),
        ("effects", "yi,vi\n1,1\nInf,1\n", &["column yi, row 2"]),
        ("effects", "xi,ni\n3,2\n1,2\n", &["column xi, row 1", "more than the trials"]),
        ("density", "x,y\n1,2\n3,4\n", &["--column x"]),
    ] {
        scratch.write("bad.csv", text);
        scratch.refuses(&format!("{command} bad.csv"), parts);
    }
    scratch.refuses("irt absent.csv", &["cannot read absent.csv"]);
}

#[test]
fn a_row_without_an_estimate_is_listed() {
    let scratch = Scratch::new();
    scratch.write("sites.csv", "site,yi,vi\nA,1,1\nB,NA,1\nC,3,1\n");
    scratch.fit("effects sites.csv").ends(3, &["B in row 2"]);
}

#[test]
fn ordered_categories_keep_the_users_codes() {
    let scratch = Scratch::new();
    scratch.fit("irt ratings_simulated.csv --model pcm --reverse s2").says(&["s2, lowest first: 5, 4, 3, 2, 1."]);
    assert!(scratch.read("ratings_simulated-run/items.csv").contains(",5 4 3 2 1,"));
}

#[test]
fn names_are_defused_in_csv_and_unchanged_everywhere_else() {
    let scratch = Scratch::new();
    scratch.write("odd.csv", "id,=a,\"b, \"\"é\"\"\"\n007,1,0\n@x,0,1\n-5,1,1\n");
    let check = |json: Value| {
        let ids: Vec<_> = json["units"].as_array().unwrap().iter().map(|unit| unit["id"].clone()).collect();
        assert_eq!(ids, ["007", "@x", "-5"]);
        json
    };
    let json = check(scratch.fit("irt odd.csv --json").json());
    assert_eq!([&json["items"][0]["item"], &json["items"][1]["item"]], ["=a", "b, \"é\""]);
    check(scratch.run("resume odd-run --draws 12 --json").json());
    check(scratch.run("score odd-run odd.csv --json").json());
    let units = scratch.read("odd-run/units.csv");
    assert!(["\n007,", "\n'@x,", "\n-5,"].iter().all(|start| units.contains(start)));
    assert!(scratch.read("odd-run/items.csv").contains("\n'=a,"));
    scratch.write("longer.csv", "=a,c\n1,0\n0,1\n1,1\n");
    scratch.fit("irt longer.csv --anchor odd-run/items.csv").says(&["Anchored: =a."]).ends(3, &["not in the data: b"]);
}
