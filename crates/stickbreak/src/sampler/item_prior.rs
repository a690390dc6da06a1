//! The priors on items, and the three scales that a chain moves between.
//!
//! - The *model* scale is the one on which the priors and the base measure are stated.
//! - The *reported* scale has thresholds and log slopes that each sum to zero. Under `items` it is the model scale.
//! - The *working* scale is the chain's own. Items are free on it, so that they can shift and stretch against the
//!   population in one trajectory. Its origin and log unit have a flat prior, under which the chain may move it at will.
//!
//! The population's `hyper` is the shift and the log scale that take the model scale to the working one. Under
//! `draws` they are unknowns, and under `items` they follow from the items. Under `ability`, or with anchored items,
//! the three scales are one.

use crate::limits;
use crate::measurement::Item;
use crate::options::{Identify, ItemModel, ItemOptions};
use crate::population::{Affine, AtomMoments, Base, BasePrior, Hyper};

/// The counts, means and sums of squares of the thresholds and of the log slopes.
#[derive(Debug, Clone, Copy)]
pub(super) struct ItemMoments {
    counts: [f64; 2],
    means: [f64; 2],
    squares: [f64; 2],
}

impl ItemMoments {
    fn of<'a>(items: impl Iterator<Item = &'a Item>, has_slopes: bool) -> Self {
        let mut sums = [[0.0; 3]; 2];
        let mut add = |kind: usize, value: f64| {
            sums[kind] = [sums[kind][0] + 1.0, sums[kind][1] + value, sums[kind][2] + value * value]
        };
        for item in items {
            item.thresholds.iter().for_each(|&threshold| add(0, threshold));
            if has_slopes {
                add(1, item.discrimination.ln());
            }
        }
        let means = sums.map(|[count, sum, _]| sum / count.max(1.0));
        Self {
            counts: sums.map(|sums| sums[0]),
            means,
            squares: [0, 1].map(|kind| sums[kind][2] - sums[kind][1] * means[kind]),
        }
    }

    /// The shift and the log scale that take the reported scale to the working one.
    pub fn gauge(&self) -> Hyper {
        [self.means[0], -self.means[1], 0.0]
    }
}

/// The map with this shift and log scale.
fn affine(hyper: &Hyper) -> Affine {
    Affine { shift: hyper[0], scale: hyper[1].exp() }
}

#[derive(Debug, Clone)]
pub(super) struct ItemPrior {
    model: ItemModel,
    identify: Option<Identify>,
    threshold: [f64; 2],
    ln_slope: [f64; 2],
    guessing: [f64; 2],
    /// On the model scale; `None` under `ability`.
    pub base: Option<Base>,
}

impl ItemPrior {
    pub fn new(options: &ItemOptions, base: Option<[f64; 4]>) -> Self {
        let [threshold, ln_slope, guessing] = [options.difficulty_prior, options.slope_prior, options.guessing_prior]
            .map(|prior| prior.unwrap_or([1.0; 2]));
        Self {
            model: options.model,
            identify: options.identify,
            threshold,
            ln_slope,
            guessing,
            base: base.map(Base::new),
        }
    }

    /// Whether the working scale is free to differ from the reported one.
    pub fn floats(&self) -> bool {
        matches!(self.identify, Some(Identify::Items | Identify::Draws))
    }

    pub fn moments<'a>(&self, items: impl IntoIterator<Item = &'a Item>) -> ItemMoments {
        ItemMoments::of(items.into_iter(), self.model.has_slopes())
    }

    /// The map from the reported scale to the working one.
    pub fn to_working(&self, items: &[Item]) -> Affine {
        if self.floats() { affine(&self.moments(items).gauge()) } else { Affine::IDENTITY }
    }

    /// Under `items`, makes `hyper` follow the items.
    pub fn follow(&self, items: &[Item], hyper: &mut Hyper) {
        if self.identify == Some(Identify::Items) {
            *hyper = self.moments(items).gauge();
        }
    }

    /// The log density of the thresholds and log slopes on the model scale, and its slopes with respect to `hyper`.
    fn on_model_scale(&self, moments: &ItemMoments, hyper: &Hyper) -> (f64, [f64; 2]) {
        let ItemMoments { counts, means, squares } = *moments;
        let scale = hyper[1].exp();
        let centre = (means[0] - hyper[0]) / scale;
        let (spread, misses) =
            (squares[0] / (scale * scale), [centre - self.threshold[0], means[1] + hyper[1] - self.ln_slope[0]]);
        let ln_density = -0.5 * (spread + counts[0] * misses[0].powi(2)) / self.threshold[1]
            - 0.5 * (squares[1] + counts[1] * misses[1].powi(2)) / self.ln_slope[1];
        let pull = counts[0] * misses[0] / self.threshold[1];
        (
            ln_density,
            [pull / scale, spread / self.threshold[1] + pull * centre - counts[1] * misses[1] / self.ln_slope[1]],
        )
    }

    /// The log prior of the free items on the working scale, whose slopes are added to `slopes`.
    pub fn ln_density(&self, items: &[Item], free: &[usize], given: &Given, slopes: &mut [Item]) -> f64 {
        if items.iter().any(|item| item.discrimination > limits::SLOPE) {
            return f64::NEG_INFINITY;
        }
        let moments = self.moments(free.iter().map(|&index| &items[index]));
        let (gauge, is_centred) = (moments.gauge(), self.identify == Some(Identify::Items));
        let hyper = if is_centred { gauge } else { given.hyper };
        let (mut ln_density, hyper_slopes) = self.on_model_scale(&moments, &hyper);
        let mut gauge_slopes = [0.0; 2];
        if let Some(base) = self.base.filter(|_| is_centred) {
            let (base, stretched) = (base.mapped(affine(&hyper)), moments.counts[0] - 1.0);
            let atom_slopes = given.atoms.slopes(&base, hyper[0]);
            ln_density += given.atoms.ln_likelihood(&base) - stretched * hyper[1];
            gauge_slopes = [hyper_slopes[0] + atom_slopes[0], hyper_slopes[1] + atom_slopes[1] - stretched];
        }
        let scale = hyper[1].exp();
        for &index in free {
            let (item, slopes) = (&items[index], &mut slopes[index]);
            for (threshold, slope) in item.thresholds.iter().zip(&mut slopes.thresholds) {
                let miss = (threshold - hyper[0]) / scale - self.threshold[0];
                *slope += gauge_slopes[0] / moments.counts[0] - miss / (scale * self.threshold[1]);
            }
            if self.model.has_slopes() {
                let miss = item.discrimination.ln() + hyper[1] - self.ln_slope[0];
                slopes.discrimination -= gauge_slopes[1] / moments.counts[1] + miss / self.ln_slope[1];
            }
            if self.model.has_guessing() {
                let [lucky, unlucky] = self.guessing.map(|shape| shape - 1.0);
                ln_density += lucky * item.guessing.ln() + unlucky * (1.0 - item.guessing).ln();
                slopes.guessing += lucky / item.guessing - unlucky / (1.0 - item.guessing);
            }
        }
        ln_density
    }

    /// The base measure on the working scale, as the population sees it while these items stand still.
    pub fn base_prior(&self, items: &[Item]) -> Option<WorkingBase<'_>> {
        self.base.map(|base| WorkingBase { prior: self, base, moments: self.moments(items) })
    }
}

/// What stands still while the items move.
pub(super) struct Given {
    pub hyper: Hyper,
    pub atoms: AtomMoments,
}

pub(super) struct WorkingBase<'a> {
    prior: &'a ItemPrior,
    base: Base,
    moments: ItemMoments,
}

impl BasePrior for WorkingBase<'_> {
    fn base(&self, hyper: &Hyper) -> Base {
        self.base.mapped(affine(hyper))
    }

    fn unknowns(&self) -> usize {
        if self.prior.identify == Some(Identify::Draws) { 1 + usize::from(self.prior.model.has_slopes()) } else { 0 }
    }

    fn ln_density(&self, hyper: &Hyper) -> f64 {
        self.prior.on_model_scale(&self.moments, hyper).0 - self.moments.counts[0] * hyper[1]
    }
}
