//! A layer's rows, already in pixels, as one SVG path.

use std::fmt::Write;

use kuva::render::color::Color;
use kuva::render::render::{PathData, Primitive, Scene};

use super::Row;
use crate::figure::{Layer, Mark};

/// A bar comes as two opposite corners.
pub(super) fn draw(layer: &Layer, runs: &[Vec<Row>], scene: &mut Scene) {
    let mut d = String::new();
    for run in runs {
        match layer.mark {
            Mark::Line => trace(&mut d, run.iter().map(|&[x, y, ..]| [x, y])),
            Mark::Band => {
                trace(&mut d, run.iter().map(|&[x, y, ..]| [x, y]).chain(run.iter().rev().map(|&[.., x, y]| [x, y])));
            }
            Mark::Intervals => run.iter().for_each(|&[x, y, x2, y2]| trace(&mut d, [[x, y], [x2, y2]])),
            Mark::Bars => run.iter().for_each(|&[x, y, x2, y2]| trace(&mut d, [[x, y], [x2, y], [x2, y2], [x, y2]])),
            Mark::Points => {
                let (radius, across) = (layer.size / 2.0, layer.size);
                let circle = format!("a{radius} {radius} 0 0 0 {across} 0a{radius} {radius} 0 0 0-{across} 0");
                for &[x, y, ..] in run {
                    trace(&mut d, [[x - radius, y]]);
                    d.push_str(&circle);
                }
            }
        }
    }
    let colour = Color::from(&layer.colour);
    let path = Primitive::Path(Box::new(match layer.mark {
        Mark::Line | Mark::Intervals => {
            let stroke_dasharray = layer.dashed.then(|| "6 4".into());
            PathData { d, fill: None, stroke: colour, stroke_width: layer.size, opacity: None, stroke_dasharray }
        }
        Mark::Band | Mark::Points | Mark::Bars => {
            let (fill, opacity) = (Some(colour), Some(layer.opacity));
            PathData { d, fill, stroke: Color::None, stroke_width: 0.0, opacity, stroke_dasharray: None }
        }
    }));
    // kuva's paths have an opacity for the fill only.
    let extra_attrs = Some(format!(r#"stroke-opacity="{}" stroke-linejoin="round""#, layer.opacity));
    scene.elements.extend([
        Primitive::GroupStart { transform: None, title: None, extra_attrs },
        path,
        Primitive::GroupEnd,
    ]);
}

/// Appends a move and then straight lines, to a tenth of a pixel. Integers print several times faster than reals.
fn trace(d: &mut String, points: impl IntoIterator<Item = [f64; 2]>) {
    d.push('M');
    for tenths in points.into_iter().flatten().map(|pixels| (pixels * 10.0 + 0.5) as u32) {
        let _ = write!(d, "{}", tenths / 10);
        d.extend(['.', char::from(b'0' + (tenths % 10) as u8), ' ']);
    }
}
