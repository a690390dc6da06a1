//! A small surrogate for many observations, on which the population moves cheaply before the real ones judge the result.
//!
//! The observations are cut into cells, finest where many units lie far apart. Each cell is replaced by up to four
//! points that keep its means and variances, so the error is of the third order in the size of a cell. Where a
//! curve is not normal, each point borrows that of the unit nearest to it.

use super::Direct;

#[derive(Clone, Copy)]
struct Point {
    /// The curve that it has.
    curve: usize,
    /// The rough estimate, and the log of its variance.
    place: [f64; 2],
    /// The same two directions, in units in which the log likelihood bends about equally.
    metric: [f64; 2],
    count: f64,
}

/// The number of units, and their mean and variance in each direction.
fn moments(points: &[Point], coordinates: impl Fn(&Point) -> [f64; 2]) -> (f64, [f64; 2], [f64; 2]) {
    let count: f64 = points.iter().map(|point| point.count).sum();
    let average =
        |value: &dyn Fn(&Point) -> f64| points.iter().map(|point| point.count * value(point)).sum::<f64>() / count;
    let mean = [0, 1].map(|side| average(&|point| coordinates(point)[side]));
    (count, mean, [0, 1].map(|side| average(&|point| (coordinates(point)[side] - mean[side]).powi(2))))
}

/// A cell, with how much cutting it would gain. The posterior lets the density there vary by the root of its count.
fn judged(cell: Vec<Point>) -> (f64, Vec<Point>) {
    let (count, _, variance) = moments(&cell, |point| point.metric);
    (if cell.len() > 1 { count.sqrt() * (variance[0] + variance[1]).powi(2) } else { 0.0 }, cell)
}

/// The centres of a cell's quadrants, moved apart until they have its variances.
fn representatives(cell: &[Point]) -> Vec<Point> {
    let (_, mean, variance) = moments(cell, |point| point.place);
    let mut quadrants: [Vec<Point>; 4] = Default::default();
    for point in cell {
        quadrants[usize::from(point.place[0] > mean[0]) + 2 * usize::from(point.place[1] > mean[1])].push(*point);
    }
    let centre = |quadrant: &Vec<Point>| {
        let (count, place, _) = moments(quadrant, |point| point.place);
        let distance = |point: &&Point| {
            (0..2)
                .map(|side| (point.place[side] - place[side]).powi(2) / variance[side].max(f64::MIN_POSITIVE))
                .sum::<f64>()
        };
        let nearest = quadrant.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        Point { place, count, ..*nearest.unwrap_or(&quadrant[0]) }
    };
    let mut centres: Vec<_> = quadrants.iter().filter(|quadrant| !quadrant.is_empty()).map(centre).collect();
    let (_, _, between) = moments(&centres, |point| point.place);
    for side in (0..2).filter(|&side| between[side] > 0.1 * variance[side]) {
        let stretch = (variance[side] / between[side]).sqrt();
        centres
            .iter_mut()
            .for_each(|point| point.place[side] = mean[side] + stretch * (point.place[side] - mean[side]));
    }
    centres
}

impl Direct {
    /// A surrogate with at most `size` curves, for populations whose narrowest features have about this variance.
    pub fn compressed(&self, size: usize, detail: f64) -> Self {
        let point = |(curve, [estimate, noise, count]): (usize, [f64; 3])| {
            let place = [estimate, noise.max(1e-300).ln()];
            Point { curve, place, metric: [estimate / detail.sqrt(), (noise + detail).ln()], count }
        };
        let points: Vec<_> = self.rough().enumerate().map(point).collect();
        let mut cells = vec![judged(points)];
        while cells.len() < size / if self.common_noise.is_some() { 2 } else { 4 } {
            let worst = (0..cells.len()).max_by(|&a, &b| cells[a].0.total_cmp(&cells[b].0)).unwrap_or(0);
            let (_, mean, variance) = moments(&cells[worst].1, |point| point.metric);
            let side = usize::from(variance[1] > variance[0]);
            let halves: (Vec<_>, Vec<_>) = cells[worst].1.iter().partition(|point| point.metric[side] > mean[side]);
            if halves.0.is_empty() || halves.1.is_empty() {
                break;
            }
            cells[worst] = judged(halves.0);
            cells.push(judged(halves.1));
        }
        let points: Vec<_> = cells.iter().flat_map(|(_, cell)| representatives(cell)).collect();
        let rough: Vec<_> =
            points.iter().map(|point| [point.place[0], self.common_noise.unwrap_or(point.place[1].exp())]).collect();
        let (curves, counts): (Vec<_>, Vec<_>) = points.iter().map(|point| (point.curve, point.count as u32)).unzip();
        self.subset(&curves, &rough, &counts)
    }
}
