//! Figures and pages, as their readers meet them.

mod browser;
mod figures;
mod fits;
mod priors;

use stickbreak_report::{Figure, Page};

/// Names that would break a page, a drawing or a formula if they were not treated as text.
const AWKWARD_NAMES: [&str; 4] = ["<b>x</b>", "</script>&amp;\"", "$a_1$ \\$", "bell\u{7}"];

/// Parses the figure's SVG, and returns every piece of text in it.
fn texts(figure: &Figure) -> Vec<String> {
    let svg = figure.svg();
    let document = roxmltree::Document::parse(&svg).unwrap_or_else(|error| panic!("{}: {error}", figure.name));
    document
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text().map(String::from))
        .collect()
}

/// The names of a page's figures, each of which must be a sound drawing of something.
fn drawn_figures(page: &Page) -> Vec<&str> {
    for figure in page.figures() {
        assert!(figure.data.rows() > 0 && !figure.caption.is_empty(), "{} is empty", figure.name);
        assert!(!texts(figure).is_empty() && !figure.svg().contains("NaN"), "{} is broken", figure.name);
    }
    page.figures().map(|figure| figure.name.as_str()).collect()
}
