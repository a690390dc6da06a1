use stickbreak::table::Table;
use stickbreak_report::{Axis, Block, Figure, Layer, Page};

use crate::{AWKWARD_NAMES, texts};

fn table(x: &[f64], y: &[f64]) -> Table {
    Table::default().with_numbers("x", x.iter().copied()).with_numbers("y", y.iter().copied())
}

/// The points of each piece of the path that has the first layer's colour.
fn pieces(figure: &Figure) -> Vec<Vec<[f64; 2]>> {
    let svg = figure.svg();
    let document = roxmltree::Document::parse(&svg).unwrap();
    let path = document.descendants().find(|node| node.attribute("stroke") == Some(&figure.layers[0].colour)).unwrap();
    let points =
        |piece: &str| piece.split_whitespace().map(|x| x.parse().unwrap()).collect::<Vec<f64>>().as_chunks().0.to_vec();
    path.attribute("d").unwrap().split('M').skip(1).map(points).collect()
}

#[test]
fn a_point_is_drawn_above_its_tick() {
    for (axis, xs, tick) in [(Axis::new("x"), [0.0, 4.0, 10.0], "4"), (Axis::new("x").log(), [0.1, 10.0, 1e3], "10")] {
        let figure = Figure::new("f", "F", table(&xs, &[0.1, 0.3, 0.2])).axes(axis, "y").layer(Layer::line("x", "y"));
        let svg = figure.svg();
        let document = roxmltree::Document::parse(&svg).unwrap();
        let label = document.descendants().find(|node| node.has_tag_name("text") && node.text() == Some(tick)).unwrap();
        let [first, second, third] = pieces(&figure)[0][..] else { panic!("three points are drawn") };
        assert!((label.attribute("x").unwrap().parse::<f64>().unwrap() - second[0]).abs() < 0.06);
        assert!(second[1] < third[1] && (third[1] - f64::midpoint(first[1], second[1])).abs() < 0.11);
    }
}

#[test]
fn groups_get_their_own_lines_and_missing_rows_are_skipped() {
    let data = table(&[1.0, 2.0, 3.0, 1.0, 2.0], &[1.0, f64::NAN, 2.0, 3.0, 4.0]).with_counts("item", [1, 1, 1, 2, 2]);
    let figure = Figure::new("f", "F", data).layer(Layer::line("x", "y").group("item"));
    assert_eq!(pieces(&figure).iter().map(Vec::len).collect::<Vec<_>>(), [2, 2]);
}

#[test]
fn any_range_of_values_can_be_drawn() {
    let ranges: [&[f64]; 8] = [
        &[],
        &[0.0],
        &[f64::NAN],
        &[3.0, 3.0],
        &[-1e100, 1e100],
        &[1e-200, 3e-200],
        &[1e15, 1e15 + 1.0],
        &[f64::INFINITY, 1.0],
    ];
    for values in ranges {
        for axis in [Axis::new("x"), Axis::new("x").log(), Axis::new("x").whole()] {
            let figure =
                Figure::new("f", "F", table(values, values)).axes(axis.clone(), axis).layer(Layer::points("x", "y"));
            assert!(texts(&figure).len() < 500 && !figure.svg().contains("NaN"), "{values:?}");
        }
    }
}

#[test]
fn ticks_differ_from_each_other_far_from_zero() {
    for values in [[5000.001, 5000.002], [1.0e9, 1.00001e9], [1e-9, 2e-9]] {
        let figure = Figure::new("f", "F", table(&values, &[0.0, 1.0])).layer(Layer::points("x", "y"));
        let is_on_x = |text: &String| {
            text.replace('−', "-").parse().is_ok_and(|x: f64| x > 0.9 * values[0] && x < 1.1 * values[1])
        };
        let mut ticks: Vec<String> = texts(&figure).into_iter().filter(is_on_x).collect();
        let drawn = ticks.len();
        ticks.dedup();
        assert!(drawn >= 3 && ticks.len() == drawn, "{ticks:?}");
    }
}

#[test]
fn names_stay_text_in_a_figure_and_in_a_page() {
    let data = table(&[1.0; 4], &[1.0, 2.0, 3.0, 4.0]).with_text("name", AWKWARD_NAMES);
    let plain = Figure::new("<b>", "<b>", data.clone()).caption("<b>");
    let figures = [
        plain.clone().axes("x", Axis::named(AWKWARD_NAMES)).layer(Layer::points("x", "y")),
        plain.clone().layer(Layer::points("x", "y")).panels("name"),
        plain.layers(AWKWARD_NAMES.map(|name| Layer::points("x", "y").label(name))),
    ];
    for figure in &figures {
        let texts = texts(figure);
        assert!(AWKWARD_NAMES.iter().all(|name| texts.contains(&name.replace('\u{7}', " "))), "{texts:?}");
    }
    let text = || "<b>x</b>".to_owned();
    let page =
        Page { title: text(), subtitle: text(), warnings: vec![text()], findings: vec![text()], sections: vec![] };
    let html = page.section(text(), figures).section(text(), [Block::Text(text()), Block::Table(text(), data)]).html();
    assert!(!html.contains("<b>") && html.matches("</script>").count() == 1);
}

#[test]
fn stacked_tables_keep_their_rows_apart() {
    let stacked =
        Table::stack(&[table(&[1.0], &[2.0]), Table::default().with_counts("x", [3]).with_text("name", ["a"])]);
    assert_eq!(stacked.numbers("x").unwrap(), [1.0, 3.0]);
    assert!(stacked.numbers("y").unwrap()[1].is_nan());
    assert_eq!(stacked.text("name").unwrap(), ["", "a"]);
}

#[test]
fn a_figure_serialises_to_what_other_languages_need() {
    let figure =
        Figure::new("f", "F", table(&[1.0], &[2.0])).axes(Axis::new("K").log(), "y").layer(Layer::bars("x", "y", 0.8));
    let json = serde_json::to_value(&figure).unwrap();
    assert!(json["layers"][0]["mark"] == "bars" && json["layers"][0]["size"] == 0.8 && json["x"]["log"] == true);
}
