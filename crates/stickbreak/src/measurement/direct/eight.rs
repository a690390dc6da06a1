//! Eight curves of any kind that has no closed form, as one [`Curve`].

use fearless_simd::prelude::*;

use super::counts::Counts;
use super::integral::{self, Curve, Integral, Setting};
use super::logistic::Logistic;
use super::tabulated::Tabulated;
use crate::numerics::vector::{Block, LANES, Vector, splat};

/// How each likelihood is worked out.
#[derive(Debug, Clone)]
pub(super) enum Curves {
    /// From its rough estimate alone.
    Normal,
    Counts(Vec<Counts>),
    Logistic(Vec<Logistic>),
    Tabulated(Vec<Tabulated>),
}

#[allow(clippy::large_enum_variant, reason = "it lives on the stack for one integral")]
pub(super) enum Eight<'a> {
    Counts(Counts),
    Logistic((&'a Logistic, Option<usize>)),
    Tables([&'a Tabulated; LANES]),
}

impl Curves {
    /// The curves of one block.
    #[inline(always)]
    pub fn block(&self, block: usize) -> Option<Eight<'_>> {
        Some(match self {
            Self::Normal => return None,
            Self::Counts(blocks) => Eight::Counts(blocks[block].clone()),
            Self::Logistic(blocks) => Eight::Logistic((&blocks[block], None)),
            Self::Tabulated(tables) => {
                Eight::Tables(std::array::from_fn(|lane| &tables[(block * LANES + lane).min(tables.len() - 1)]))
            }
        })
    }

    /// One curve in every lane.
    #[inline(always)]
    pub fn repeated(&self, place: usize) -> Option<Eight<'_>> {
        let (block, lane) = (place / LANES, place % LANES);
        Some(match self {
            Self::Normal => return None,
            Self::Counts(blocks) => Eight::Counts(Counts::gathered(|_| (&blocks[block], lane))),
            Self::Logistic(blocks) => Eight::Logistic((&blocks[block], Some(lane))),
            Self::Tabulated(tables) => Eight::Tables([&tables[place]; LANES]),
        })
    }

    /// These curves alone.
    pub fn subset(&self, places: &[usize]) -> Self {
        fn source<'a, T>(blocks: &'a [T], places: &'a [usize]) -> impl Fn(usize) -> (&'a T, usize) {
            |lane| {
                let place = places[lane.min(places.len() - 1)];
                (&blocks[place / LANES], place % LANES)
            }
        }
        let eights = places.chunks(LANES);
        match self {
            Self::Normal => Self::Normal,
            Self::Counts(blocks) => Self::Counts(eights.map(|own| Counts::gathered(source(blocks, own))).collect()),
            Self::Logistic(blocks) => {
                Self::Logistic(eights.map(|own| Logistic::gathered(source(blocks, own))).collect())
            }
            Self::Tabulated(tables) => Self::Tabulated(places.iter().map(|&place| tables[place].clone()).collect()),
        }
    }
}

impl Eight<'_> {
    /// What each latent value is multiplied by before its curve sees it.
    #[inline(always)]
    pub fn stretches(&self) -> Block {
        match self {
            Self::Tables(tables) => Block(tables.map(|table| table.stretch)),
            Self::Counts(_) | Self::Logistic(_) => Block([1.0; LANES]),
        }
    }

    /// A setting as the curves see it.
    #[inline(always)]
    pub fn seen<S: Simd>(&self, Setting { rough, noise, mean, variance }: Setting<S>) -> Setting<S> {
        let stretch = self.stretches().load(rough.simd);
        let square = stretch * stretch;
        Setting { rough: rough * stretch, noise: noise * square, mean: mean * stretch, variance: variance * square }
    }

    #[inline(always)]
    pub fn integral<S: Simd, const DERIVATIVES: bool>(&self, setting: Setting<S>) -> Integral<S> {
        let mut found = integral::of_curve::<S, DERIVATIVES>(self, self.seen(setting));
        let stretch = self.stretches().load(setting.rough.simd);
        let factor = if DERIVATIVES { stretch } else { splat(stretch.simd, 1.0) / stretch };
        found.pair = [found.pair[0] * factor, found.pair[1] * factor * factor];
        found
    }
}

impl Curve for Eight<'_> {
    #[inline(always)]
    fn ln_likelihood<S: Simd>(&self, offset: Vector<S>, growth: Vector<S>) -> Vector<S> {
        match self {
            Self::Counts(curves) => curves.ln_likelihood(offset, growth),
            Self::Logistic(curves) => curves.ln_likelihood(offset, growth),
            Self::Tables(curves) => curves.ln_likelihood(offset, growth),
        }
    }

    #[inline(always)]
    fn derivatives<S: Simd>(&self, offset: Vector<S>, growth: Vector<S>) -> (Vector<S>, Vector<S>) {
        match self {
            Self::Counts(curves) => curves.derivatives(offset, growth),
            Self::Logistic(curves) => curves.derivatives(offset, growth),
            Self::Tables(curves) => curves.derivatives(offset, growth),
        }
    }
}
