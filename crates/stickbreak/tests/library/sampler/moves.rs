//! With the likelihood switched off, each move alone must leave the prior exactly as it is.
//!
//! Every replicate starts from an independent draw of the prior, so the standard errors are exact.

use stickbreak::numerics::random::{Random, normal, stream, uniform};
use stickbreak::numerics::vector::{Block, pack};
use stickbreak::population::{
    Atom, Base, BasePrior, Columns, Explorer, LearnedBase, Mixture, Move, Population, Rules, law, redraw_atoms,
};
use stickbreak::prior::{AlphaPrior, FitPrior, Weight};

use super::{assert_agree, mean_and_error};

const UNITS: usize = 40;

struct Flat(Vec<Block>);

impl Columns for Flat {
    fn counts(&self) -> &[Block] {
        &self.0
    }

    fn column(&self, _: f64, _: f64, column: &mut [Block]) {
        column.fill(Block([1.0; 8]));
    }
}

/// Checks the laws of the cluster count, the largest weight, the atoms and the base measure after many steps.
fn keeps_the_prior(name: &str, base: &dyn BasePrior, step: impl Fn(&mut Explorer, &mut Random) -> bool) {
    let prior = FitPrior::new(AlphaPrior::Gamma { shape: 3.0, rate: 2.5 }, UNITS).unwrap();
    let (flat, random) = (Flat(pack(&[UNITS as f64], 0.0)), &mut stream(1, &[]));
    let rules = Rules { units: UNITS as f64, noise: 0.5, alpha: Some(&prior), base };
    let mut accepted = 0;
    let mut replicate = |_| {
        let share = uniform(random);
        let hyper = [3.0 * normal(random), (1.5 * normal(random)).abs().ln(), (share / (1.0 - share)).ln()];
        let mut population = Population { alpha: prior.draw(random), atoms: Vec::new(), hyper };
        redraw_atoms(&mut population.atoms, &[], population.alpha, &base.base(&hyper), random);
        let mut explorer = Explorer::new(rules, &flat, &population);
        accepted += (0..25).filter(|_| step(&mut explorer, random)).count();
        let population = explorer.population();
        let mut sizes = vec![0; population.atoms.len()];
        Mixture::new(&flat, &population.atoms).allocate(&mut sizes, random);
        (population, sizes.iter().filter(|&&size| size > 0).count())
    };
    let ends: Vec<_> = (0..6_000).map(&mut replicate).collect();
    assert!(accepted > 2 * ends.len(), "{name} hardly moves");

    let check = |what: &str, exact: f64, value: &dyn Fn(&Population, usize) -> f64| {
        assert_agree(
            mean_and_error(ends.iter().map(|(population, clusters)| value(population, *clusters))),
            (exact, 0.0),
            &format!("{name}, {what}"),
        );
    };
    let (exact, pmf) = (prior.law(), prior.cluster_pmf());
    check("alpha", 1.2, &|population, _| population.alpha);
    check("clusters", exact.cluster_moments().mean, &|_, clusters| clusters as f64);
    check("one cluster", pmf[0], &|_, clusters| f64::from(clusters == 1));
    for threshold in [0.4, 0.8] {
        let tail = exact.weight_tail(Weight::Largest, threshold);
        check("largest weight", tail, &|population, _| f64::from(law::largest_weight(&population.atoms) > threshold));
    }
    let by_weight = |population: &Population, value: &dyn Fn(&Atom, Base) -> f64| {
        population.atoms.iter().map(|atom| atom.weight * value(atom, base.base(&population.hyper))).sum::<f64>()
    };
    check("atom means", 1.0, &|population, _| {
        by_weight(population, &|atom, base| (atom.mean - base.mean).powi(2) / base.variance)
    });
    if !base.base(&[0.0; 3]).has_point_masses() {
        check("atom variances", 1.0, &|population, _| {
            by_weight(population, &|atom, base| base.scale / atom.variance / base.shape)
        });
    }
    check("base location", 9.0, &|population, _| population.hyper[0].powi(2));
    check("base scale", 2.25, &|population, _| (2.0 * population.hyper[1]).exp());
    check("base share", 0.25, &|population, _| f64::from(population.hyper[2] > 3f64.ln()));
}

#[test]
fn each_metropolis_move_keeps_the_prior() {
    for scale in [1.01, 0.0] {
        for kind in [Move::Nudge, Move::BirthOrDeath, Move::SplitOrMerge, Move::Slide, Move::Reweigh, Move::Glide] {
            let name = format!("{kind:?} with kernel scale {scale}");
            keeps_the_prior(&name, &Base::new([0.5, 2.0, 2.01, scale]), |explorer, random| {
                explorer.attempt(kind, random)
            });
        }
    }
}

#[test]
fn the_gibbs_step_and_the_drift_keep_a_learned_prior() {
    for point_masses in [false, true] {
        let base = LearnedBase { centre: 0.0, spread: 1.0, point_masses };
        keeps_the_prior("drift", &base, |explorer, random| explorer.attempt(Move::Drift, random));
        keeps_the_prior("regroup", &base, |explorer, random| !explorer.regroup(random).is_empty());
    }
}
