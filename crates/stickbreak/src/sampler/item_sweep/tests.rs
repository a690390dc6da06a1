//! The density that the items' trajectories follow.

use super::*;
use crate::simulate::Design as Simulated;

#[test]
fn rounding_error_never_makes_an_absurd_slope_likely() {
    let design: Simulated = serde_json::from_str(r#"{"model": "2pl", "units": 100, "items": 10}"#).unwrap();
    let data = design.simulate(1).unwrap().data;
    let options = crate::sampler::resolve(&data, &serde_json::from_str(r#"{"model": "2pl"}"#).unwrap()).unwrap();
    let alpha = FitPrior::new(options.population.prior.resolve(100).unwrap(), 100).unwrap();
    let setup = ItemModelSetup::new(data.observations.responses().unwrap(), &options, &alpha);
    let (span, sound) = (Span { centre: 0.0, reach: 4.0, spacing: 0.3 }, setup.coordinates.position(&setup.rough));
    let likelihood = ItemLikelihood::new(&setup.design, span, &setup.rough);
    let mut sweeper = ItemSweeper { setup: &setup, likelihood, slopes: setup.rough.clone(), gradients: Vec::new() };
    let given = Given { hyper: [0.0; 3], atoms: AtomMoments::of(&[STANDARD.0]) };
    let mut ln_density = |item: usize, ln_slope: f64| {
        let mut point = Point { position: sound.clone(), gradient: sound.clone(), ln_density: 0.0 };
        point.position[2 * item + 1] = ln_slope;
        sweeper.likelihood.set(None, |items| setup.coordinates.write(&point.position, items));
        let ln_likelihood = sweeper.settle(&[STANDARD.0], None).ln_likelihood;
        sweeper.complete(&mut point, ln_likelihood, &given);
        point.ln_density
    };
    for (item, ln_slope) in (0..10).flat_map(|item| (10..100).map(move |ln_slope| (item, f64::from(ln_slope)))) {
        assert!(ln_density(item, ln_slope) < ln_density(item, 0.0), "item {item} at log slope {ln_slope}");
    }
}
