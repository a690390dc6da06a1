//! One offline HTML page: findings first, then sections of text, figures and tables.

use askama::Template;
use stickbreak::table::{Column, Table};
use stickbreak::words;

use crate::Figure;

/// Rows of a table that a page shows. The rest belong in a file.
const MOST_ROWS: usize = 600;
/// A table with more rows than this starts folded away.
const MOST_OPEN_ROWS: usize = 16;

/// A report. All of its text is plain text, and is escaped on the way out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Page {
    /// The heading.
    pub title: String,
    /// One line on what was analysed.
    pub subtitle: String,
    /// What the reader must know before believing anything else.
    pub warnings: Vec<String>,
    /// The results, in plain words.
    pub findings: Vec<String>,
    /// The rest, in order.
    pub sections: Vec<Section>,
}

/// A heading and what stands under it.
#[derive(Debug, Clone, PartialEq)]
pub struct Section {
    /// The heading.
    pub title: String,
    /// The contents, in order.
    pub blocks: Vec<Block>,
}

/// One part of a section.
#[derive(Debug, Clone, PartialEq)]
pub enum Block {
    /// A paragraph.
    Text(String),
    /// A figure.
    Figure(Box<Figure>),
    /// A caption and its table.
    Table(String, Table),
}

impl From<Figure> for Block {
    fn from(figure: Figure) -> Self {
        Self::Figure(Box::new(figure))
    }
}

impl Page {
    /// Appends a section, unless it is empty.
    pub fn section(mut self, title: impl Into<String>, blocks: impl IntoIterator<Item: Into<Block>>) -> Self {
        let section = Section { title: title.into(), blocks: blocks.into_iter().map(Into::into).collect() };
        self.sections.extend((!section.blocks.is_empty()).then_some(section));
        self
    }

    /// Every figure, in order.
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.sections.iter().flat_map(|section| &section.blocks).filter_map(|block| match block {
            Block::Figure(figure) => Some(&**figure),
            _ => None,
        })
    }

    /// The whole file. It loads nothing from anywhere.
    pub fn html(&self) -> String {
        Html { page: self, version: env!("CARGO_PKG_VERSION") }.to_string()
    }
}

#[derive(Template)]
#[template(path = "page.html", whitespace = "minimize")]
struct Html<'a> {
    page: &'a Page,
    version: &'a str,
}

/// A cell's text. The real numbers of a row that has an `sd` are rounded to it, where they are on its scale.
fn cell(table: &Table, name: &str, column: &Column, row: &usize) -> String {
    const ON_THE_SCALE: [&str; 10] = ["mean", "sd", "lower", "upper", "q2.5", "median", "q97.5", "pm", "cb", "gr"];
    match column {
        Column::Number(values) if values[*row].is_nan() => "–".into(),
        Column::Number(values) => match table.numbers("sd") {
            Some(sd) if ON_THE_SCALE.contains(&name) => words::rounded(values[*row], sd[*row]),
            _ if name == "p_adjusted" && values[*row] < 0.001 => "<0.001".into(),
            _ if ["rhat", "p", "p_adjusted", "p_above", "rmsd"].contains(&name) => format!("{:.3}", values[*row]),
            _ => words::number(values[*row]),
        }
        .replace('-', "−"),
        Column::Integer(values) if name == "flagged" => if values[*row] > 0 { "yes" } else { "no" }.into(),
        Column::Integer(values) => values[*row].to_string(),
        Column::Text(values) => values[*row].clone(),
    }
}

/// Numbers stand to the right, also when they are written out as an estimate with its error in brackets.
fn alignment(column: &Column) -> &'static str {
    match column {
        Column::Text(cells) if !cells.iter().all(|cell| cell.is_empty() || cell.ends_with(')')) => " class=text",
        _ => "",
    }
}
