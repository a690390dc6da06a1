//! The names and the columns of text on either side of a figure that is also a table, such as a forest plot.

use kuva::render::render::{Primitive, Scene, TextAnchor};

use super::{shorten, text};
use crate::figure::Axis;

const SIZE: u32 = 12;
/// A generous width for a letter of that size.
const LETTER: f64 = 6.8;
const GUTTER: f64 = 12.0;
const LONGEST_NAME: usize = 36;
/// The width of the plot between the text.
pub(super) const PLOT: f64 = 270.0;

fn width<'a>(cells: impl Iterator<Item = &'a String>) -> f64 {
    GUTTER + LETTER * cells.map(|cell| cell.chars().count().min(LONGEST_NAME)).max().unwrap_or(0) as f64
}

fn widths(axis: &Axis) -> impl Iterator<Item = f64> {
    axis.columns.iter().map(|column| width(column.cells.iter().chain([&column.heading])))
}

/// The room that the text takes on the left and on the right, if the axis has columns.
pub(super) fn margins(axis: &Axis) -> Option<[f64; 2]> {
    (!axis.columns.is_empty()).then(|| [width(axis.names.iter()) + GUTTER, widths(axis).sum::<f64>() + GUTTER])
}

/// `height` gives the place in pixels of a position on the axis.
pub(super) fn draw(axis: &Axis, height: impl Fn(f64) -> f64, scene: &mut Scene) {
    let Some([left, _]) = margins(axis) else { return };
    let mut write = |content: &str, place: [f64; 2], anchor, is_strong: bool| {
        let mut written = text(&shorten(content, LONGEST_NAME), place, SIZE, anchor, None);
        if let Primitive::Text { bold, .. } = &mut written {
            *bold = is_strong;
        }
        scene.elements.extend((!content.is_empty()).then_some(written));
    };
    let baseline = |position: usize| height(position as f64) + 4.0;
    for (position, name) in (1..).zip(&axis.names) {
        write(name, [4.0, baseline(position)], TextAnchor::Start, axis.strong.contains(&position));
    }
    let mut edge = left + PLOT + GUTTER / 2.0;
    for (column, width) in axis.columns.iter().zip(widths(axis)) {
        edge += width;
        write(&column.heading, [edge, 16.0], TextAnchor::End, true);
        for (position, cell) in (1..).zip(&column.cells) {
            write(
                &cell.replace('-', "−"),
                [edge, baseline(position)],
                TextAnchor::End,
                axis.strong.contains(&position),
            );
        }
    }
}
