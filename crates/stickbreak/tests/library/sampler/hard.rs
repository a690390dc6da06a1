//! Ordinary data on which chains can agree and be wrong, or never agree.

use stickbreak::data::Observations;
use stickbreak::numerics::normal::ln_density;
use stickbreak::numerics::random::{gamma, normal, stream, uniform};
use stickbreak::numerics::special::logistic;
use stickbreak::posterior::density;

use super::forward::responses;
use super::{assert_agree, fit, posterior_mean};

#[test]
fn separate_modes_are_found() {
    let random = &mut stream(1, &[]);
    let values: Vec<_> = (0..240).map(|unit| 20.0 * f64::from(unit % 12) + normal(random)).collect();
    let truth: f64 =
        (0..).zip(&values).map(|(unit, &value)| ln_density(value, 20.0 * f64::from(unit % 12), 1.0) - 12f64.ln()).sum();
    for family in ["dpm", "mfm"] {
        let fit = fit(&Observations::Values(values.clone()), &format!(r#"{{"population":"{family}"}}"#));
        // A posterior draw loses about a half for each of a mode's three numbers.
        assert!(fit.converged() && fit.summary("log_likelihood").unwrap().mean > truth - 3.0 * 12.0, "{family}");
    }
}

#[test]
fn an_outlier_small_groups_and_piled_edges_settle_on_one_answer() {
    let random = &mut stream(2, &[]);
    let slipped = (0..40).map(|unit| [if unit == 0 { 100.0 } else { 0.3 + 0.22 * normal(random) }, 0.01]).collect();
    let groups = (0..60).map(|unit| 12.0 * f64::from(unit % 6) + normal(random)).collect();
    let edges = (0..300).map(|_| 1.0 / (1.0 + gamma(random, 0.3) / gamma(random, 0.3))).collect();
    for observations in [Observations::Estimates(slipped), Observations::Values(groups), Observations::Values(edges)] {
        let fits = [1, 2].map(|seed| fit(&observations, &format!(r#"{{"seed":{seed}}}"#)));
        assert!(fits.iter().all(|fit| fit.converged()));
        for variable in ["log_likelihood", "clusters"] {
            let [first, second] = [0, 1].map(|which| posterior_mean(&fits[which], variable, |value| value));
            assert_agree(first, second, variable);
        }
    }
}

#[test]
fn the_density_table_shows_the_body_of_heavy_tails() {
    let random = &mut stream(3, &[]);
    let fit = fit(&Observations::Values((0..300).map(|_| normal(random) / normal(random)).collect()), "{}");
    let table = density::table(&fit, None);
    let [places, heights] = ["theta", "mean"].map(|name| table.numbers(name).unwrap());
    let [low, high] = ["population_q25", "population_q75"].map(|name| fit.summary(name).unwrap().median);
    let masses = density::widths(places).into_iter().zip(heights).map(|(width, height)| width * height);
    let body: f64 = masses.zip(places).filter(|(_, place)| (low..high).contains(place)).map(|(mass, _)| mass).sum();
    assert!((body - 0.5).abs() < 0.03, "{body}");
}

#[test]
fn a_hopeless_row_changes_nothing() {
    let studies = vec![[0.2, 0.02], [0.5, 0.03], [0.1, 0.05]];
    let [plain, padded] = [studies.clone(), [studies, vec![[300.0, 1e6]]].concat()].map(|pairs| {
        posterior_mean(&fit(&Observations::Estimates(pairs), r#"{"draws":4000}"#), "population_sd", f64::ln)
    });
    assert_agree(plain, padded, "the log spread");
}

fn answers(people: usize, chances: impl Fn(f64) -> Vec<f64>) -> Observations {
    let random = &mut stream(4, &[]);
    let person =
        |_| chances(normal(random)).into_iter().map(|chance| Some(u8::from(uniform(random) < chance))).collect();
    responses(&vec![2; chances(0.0).len()], (0..people).map(person).collect())
}

fn sound_items(ability: f64) -> Vec<f64> {
    (-4..=4).map(|item| logistic(1.2 * (ability - 0.35 * f64::from(item)))).collect()
}

#[test]
fn an_item_that_measures_nothing_gets_a_slope_near_zero() {
    let fit = fit(&answers(2_000, |ability| [sound_items(ability), vec![0.2]].concat()), r#"{"model":"2pl"}"#);
    let [dead, sound] = ["discrimination[9]", "discrimination[4]"].map(|name| fit.summary(name).unwrap());
    assert!(fit.converged() && dead.lower < 0.1 && (sound.mean - 1.2).abs() < 4.0 * sound.sd, "{dead:?}, {sound:?}");
}

#[test]
fn a_dead_item_with_guessing_is_both_flat_and_too_hard_in_every_chain() {
    let data = answers(500, |ability| [sound_items(ability), vec![0.45]].concat());
    let fit = fit(&data, r#"{"model":"3pl","population":"normal","draws":400}"#);
    let guessing = fit.summary("guessing[9]").unwrap();
    assert!(guessing.lower < 0.3 && guessing.upper > 0.4 && guessing.rhat < 1.03, "{guessing:?}");
}

#[test]
fn anchors_on_another_scale_give_the_same_fit_there() {
    let test = answers(300, sound_items);
    let [plain, moved] = [[0.0, 1.0], [500.0, 100.0]].map(|[centre, unit]| {
        let anchor = |item: i32| {
            let threshold = centre + unit * 0.35 * f64::from(item - 4);
            format!(r#"{{"item":"{item}","thresholds":[{threshold}],"discrimination":{}}}"#, 1.2 / unit)
        };
        let fit = fit(&test, &format!(r#"{{"model":"2pl","anchored":[{},{}]}}"#, anchor(2), anchor(7)));
        posterior_mean(&fit, "population_q75", |value| (value - centre) / unit)
    });
    assert_agree(plain, moved, "the upper quartile");
}
