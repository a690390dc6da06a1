//! A two-by-two table given its margins: Fisher's noncentral hypergeometric law. The predictor is the log odds ratio.
//!
//! Conditioning removes the trial's own baseline risk, which small trials could not estimate (Stijnen, Hamza and
//! Özdemir 2010).

use super::{Law, NOT_A_COUNT, Words, broken, is_count, ln_choose};
use crate::numerics::random::{Random, uniform};

/// Terms this far below the likeliest change no digit of a sum.
const NEGLIGIBLE: f64 = 1e-18;
/// A sum has up to twenty times the root of this many terms.
const LARGEST_CELL: f64 = 1e9;

/// The treated with an event and without one, and then the controls likewise.
#[derive(Debug, Clone, Copy)]
pub struct OddsRatio;

/// The tables with one set of margins. Each is known by how many more treated events it has than the observed one.
struct Margins {
    cells: [f64; 4],
    odds_ratio: f64,
}

impl Margins {
    fn new(row: &[f64], predictor: f64) -> Self {
        Self { cells: [row[0], row[1], row[2], row[3]], odds_ratio: predictor.clamp(-300.0, 300.0).exp() }
    }

    fn range(&self) -> [f64; 2] {
        let [a, b, c, d] = self.cells;
        [-a.min(d), b.min(c)]
    }

    /// The chance of the next table over that of this one.
    fn ratio(&self, excess: f64) -> f64 {
        let [a, b, c, d] = self.cells;
        self.odds_ratio * ((b - excess) * (c - excess) / ((a + excess + 1.0) * (d + excess + 1.0)))
    }

    fn likeliest(&self) -> f64 {
        let [mut low, mut high] = self.range();
        while low < high {
            let middle = (0.5 * (low + high)).floor();
            if self.ratio(middle) > 1.0 { low = middle + 1.0 } else { high = middle }
        }
        low
    }

    /// Each table that matters, with its chance over that of the likeliest.
    fn around(&self, likeliest: f64) -> impl Iterator<Item = (f64, f64)> + Clone {
        let [least, most] = self.range();
        let up = std::iter::successors(Some((likeliest, 1.0)), move |&(excess, chance)| {
            (excess < most && chance > NEGLIGIBLE).then(|| (excess + 1.0, chance * self.ratio(excess)))
        });
        let down = std::iter::successors(Some((likeliest, 1.0)), move |&(excess, chance)| {
            (excess > least && chance > NEGLIGIBLE).then(|| (excess - 1.0, chance / self.ratio(excess - 1.0)))
        });
        up.chain(down.skip(1))
    }

    fn ln_ways(&self, excess: f64) -> f64 {
        let [a, b, c, d] = self.cells;
        ln_choose(a + b, a + excess) + ln_choose(c + d, c - excess)
    }
}

impl Law for OddsRatio {
    fn width(&self) -> usize {
        4
    }

    fn words(&self) -> Words {
        Words {
            title: "Odds ratios",
            row: "two-by-two table",
            of_rows: "under the exact conditional likelihood",
            theta: "log odds ratio",
            thetas: "log odds ratios",
            scale: "log odds ratio",
            likelihood: "each two-by-two table had the noncentral hypergeometric likelihood given its margins (Stijnen, \
                         Hamza and Özdemir 2010), with no continuity correction",
        }
    }

    fn fault(&self, row: &[f64]) -> Option<(usize, &'static str)> {
        let of_cell = |cell: usize| {
            broken([(is_count(row[cell]), cell, NOT_A_COUNT), (row[cell] <= LARGEST_CELL, cell, "must be at most 1e9")])
        };
        (0..4).find_map(of_cell)
    }

    fn rough(&self, row: &[f64]) -> [f64; 2] {
        let added = if row.contains(&0.0) { 0.5 } else { 0.0 };
        let [a, b, c, d] = [0, 1, 2, 3].map(|cell| row[cell] + added);
        [(a * d / (b * c)).ln(), 1.0 / a + 1.0 / b + 1.0 / c + 1.0 / d]
    }

    fn curve(&self, row: &[f64], predictor: f64) -> [f64; 3] {
        let margins = Margins::new(row, predictor);
        let likeliest = margins.likeliest();
        let [total, first, second] =
            margins.around(likeliest).fold([0.0; 3], |[total, first, second], (excess, chance)| {
                let distance = excess - likeliest;
                [total + chance, first + chance * distance, second + chance * distance * distance]
            });
        let ln_peak = margins.ln_ways(likeliest) - margins.ln_ways(0.0) + likeliest * predictor;
        [-ln_peak - total.ln(), -likeliest - first / total, second / total - (first / total).powi(2)]
    }

    fn ln_constant(&self, _: &[f64]) -> f64 {
        0.0
    }

    fn replicate(&self, row: &mut [f64], predictor: f64, random: &mut Random) {
        let margins = Margins::new(row, predictor);
        let mut tables = margins.around(margins.likeliest());
        let mut mark = uniform(random) * tables.clone().map(|(_, chance)| chance).sum::<f64>();
        let picked = tables.find(|(_, chance)| {
            mark -= chance;
            mark <= 0.0
        });
        let excess = picked.map_or(0.0, |(excess, _)| excess);
        row.iter_mut().zip([1.0, -1.0, -1.0, 1.0]).for_each(|(cell, sign)| *cell += sign * excess);
    }

    fn is_at_an_end(&self, row: &[f64]) -> bool {
        row.contains(&0.0)
    }
}
