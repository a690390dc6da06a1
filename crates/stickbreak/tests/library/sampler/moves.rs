//! With the likelihood switched off, each move alone must leave the prior exactly as it is.
//!
//! Every replicate starts from an independent draw of the prior, so the standard errors are exact.

use stickbreak::numerics::random::{Random, normal, stream, uniform};
use stickbreak::numerics::vector::{Block, pack};
use stickbreak::population::{
    Atom, Base, BasePrior, Columns, Explorer, LearnedBase, Mixture, Move, Population, Rules, Strays, law,
    redraw_population,
};
use stickbreak::prior::{AlphaPrior, Components, Weight, WeightLaw, WeightPrior};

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
fn keeps_the_prior(
    name: &str,
    (weights, is_crowded): (WeightPrior, bool),
    base: &dyn BasePrior,
    step: impl Fn(&mut Explorer, &mut Random) -> bool,
) {
    let (weights, landmarks) = (&WeightLaw::new(weights, UNITS).unwrap(), &[[0.0, 0.3], [1.5, 1.0], [-2.0, 0.1]]);
    let (flat, random) = (Flat(pack(&[UNITS as f64], 0.0)), &mut stream(1, &[]));
    let rules = Rules { units: UNITS as f64, noise: 0.5, weights, landmarks, is_crowded, base };
    let mut accepted = 0;
    let mut replicate = |_| {
        let share = uniform(random);
        let hyper = [3.0 * normal(random), (1.5 * normal(random)).abs().ln(), (share / (1.0 - share)).ln()];
        let (alpha, first) = (weights.process().map_or(0.0, |prior| prior.draw(random)), base.base(&hyper));
        let mut population = Population { alpha, atoms: Vec::new(), hyper };
        if weights.process().is_some() {
            redraw_population(&mut population.atoms, &[], (weights, alpha), &first, random);
        } else {
            // A geometric number of components with mean 3, under flat Dirichlet weights.
            let count = 1 + (uniform(random).ln() / (2f64 / 3.0).ln()) as usize;
            population.atoms = (0..count).map(|_| first.draw(-uniform(random).ln(), random)).collect();
            let total: f64 = population.atoms.iter().map(|atom| atom.weight).sum();
            population.atoms.iter_mut().for_each(|atom| atom.weight /= total);
        }
        let mut explorer = Explorer::new(rules, &flat, &population);
        accepted += (0..25).filter(|_| step(&mut explorer, random)).count();
        let population = explorer.population();
        let mut sizes = vec![0; population.atoms.len()];
        Mixture::new(&flat, &population.atoms).allocate(&mut sizes, random);
        (population, sizes.iter().filter(|&&size| size > 0).count())
    };
    let ends: Vec<_> = (0..6_000).map(&mut replicate).collect();
    assert!(accepted > ends.len(), "{name} hardly moves");

    let check = |what: &str, exact: f64, value: &dyn Fn(&Population, usize) -> f64| {
        assert_agree(
            mean_and_error(ends.iter().map(|(population, clusters)| value(population, *clusters))),
            (exact, 0.0),
            &format!("{name}, {what}"),
        );
    };
    let pmf = weights.cluster_pmf();
    check("clusters", (1..).zip(&pmf).map(|(count, chance)| f64::from(count) * chance).sum(), &|_, clusters| {
        clusters as f64
    });
    check("one cluster", pmf[0], &|_, clusters| f64::from(clusters == 1));
    if let Some(prior) = weights.process() {
        check("alpha", 1.2, &|population, _| population.alpha);
        for threshold in [0.4, 0.8] {
            let tail = prior.law().weight_tail(Weight::Largest, threshold);
            check("largest weight", tail, &|population, _| {
                f64::from(law::largest_weight(&population.atoms) > threshold)
            });
        }
    } else {
        check("components", 3.0, &|population, _| population.atoms.len() as f64);
    }
    let by_weight = |population: &Population, value: &dyn Fn(&Atom, Base) -> f64| {
        population.atoms.iter().map(|atom| atom.weight * value(atom, base.base(&population.hyper))).sum::<f64>()
    };
    // Each atom is set against fresh ones from its base measure, which serves under any of them.
    let fresh = std::cell::RefCell::new(stream(2, &[]));
    let exceeds = |value: fn(&Atom, &Base) -> f64, population: &Population| {
        by_weight(population, &|atom, base| {
            let others = (0..4).map(|_| value(&base.draw(0.0, &mut fresh.borrow_mut()), &base));
            others.map(|other| 0.125 * (1.0 + value(atom, &base).total_cmp(&other) as i8 as f64)).sum()
        })
    };
    check("atom means", 0.5, &|population, _| exceeds(|atom, base| (atom.mean - base.mean).abs(), population));
    if !base.base(&[0.0; 3]).has_point_masses() {
        check("atom variances", 0.5, &|population, _| exceeds(|atom, _| atom.variance, population));
    }
    if let Base { strays: None, widths, .. } = base.base(&[0.0; 3]) {
        check("squares", 1.0, &|population, _| {
            by_weight(population, &|atom, base| (atom.mean - base.mean).powi(2) / base.variance)
        });
        if widths != stickbreak::population::Widths::None {
            let precision = |atom: &Atom, base: Base| base.numbers()[3] / atom.variance / base.numbers()[2];
            check("precisions", 1.0, &|population, _| by_weight(population, &precision));
        }
    }
    check("base location", 9.0, &|population, _| population.hyper[0].powi(2));
    check("base scale", 2.25, &|population, _| (2.0 * population.hyper[1]).exp());
    check("base share", 0.25, &|population, _| f64::from(population.hyper[2] > 3f64.ln()));
}

const PROCESS: WeightPrior = WeightPrior::Process(AlphaPrior::Gamma { shape: 3.0, rate: 2.5 });
const FINITE: WeightPrior = WeightPrior::Finite { components: Components::Geometric, mean: 3.0, dirichlet: 1.0 };

fn learned(point_masses: bool, has_strays: bool) -> LearnedBase {
    let strays = has_strays.then(|| Strays::new(0.3, [0.0, 1.0, 20.0], [0.01, 30.0]));
    LearnedBase { centre: 0.0, centre_sd: 3.0, spread_scale: 1.5, point_masses, strays }
}

#[test]
fn each_metropolis_move_keeps_the_prior() {
    use Move::*;
    let [smooth, discrete] = [1.01, 0.0].map(|scale| Base::new([0.5, 2.0, 2.01, scale]));
    let cases: [(_, _, &(dyn BasePrior + Sync)); 4] = [
        ("smooth", (PROCESS, false), &smooth),
        ("discrete", (PROCESS, false), &discrete),
        ("crowded with strays", (PROCESS, true), &learned(false, true)),
        ("finite", (FINITE, false), &smooth),
    ];
    for (name, weights, base) in cases {
        for kind in
            [Nudge, BirthOrDeath, LocalBirthOrDeath, Relocate, Stretch, SplitOrMerge, Slide, Reweigh, Hamiltonian]
        {
            keeps_the_prior(&format!("{kind:?}, {name}"), weights, base, |explorer, random| {
                explorer.attempt(kind, random)
            });
        }
    }
}

#[test]
fn the_gibbs_step_and_the_drift_keep_a_learned_prior() {
    for (weights, point_masses, has_strays) in
        [(PROCESS, false, false), (PROCESS, false, true), (PROCESS, true, true), (FINITE, false, true)]
    {
        let base = learned(point_masses, has_strays);
        keeps_the_prior("drift", (weights, false), &base, |explorer, random| explorer.attempt(Move::Drift, random));
        keeps_the_prior("regroup", (weights, false), &base, |explorer, random| !explorer.regroup(random).is_empty());
    }
}
