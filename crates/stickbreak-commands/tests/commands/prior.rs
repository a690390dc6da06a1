use serde_json::json;
use stickbreak_commands::Error;

use crate::run;

#[test]
fn an_elicited_prior_goes_straight_back_in() {
    let elicited = run(json!({"command": "elicit", "units": 50, "clusters": 5})).unwrap();
    for phrase in ["about 5 clusters", "a 64% chance", "Dominance is high", "--at-most"] {
        assert!(elicited.text.contains(phrase), "{}", elicited.text);
    }
    let described = run(json!({"command": "prior", "units": 50, "alpha_prior": elicited.json})).unwrap();
    for part in ["prior", "clusters", "weights"] {
        assert_eq!(described.json[part], elicited.json[part]);
    }
    assert!((described.json["weights"]["p_first"].as_f64().unwrap() - 0.496723421423398).abs() < 1e-9);
}

#[test]
fn a_bound_says_what_was_given_up() {
    let outcome = run(json!({"command": "elicit", "units": 50, "clusters": 5, "at_most": 0.25})).unwrap();
    assert!(outcome.text.contains("mean 5 and variance 10 became mean 8.819 and variance 8.515"), "{}", outcome.text);
    assert!(!outcome.text.contains("Dominance is high"));
}

#[test]
fn a_method_that_cannot_fit_is_left_out_with_its_reason() {
    let request = json!({"command": "elicit", "units": 50, "clusters": 5, "variance": 3.5, "all_methods": true});
    let outcome = run(request).unwrap();
    assert_eq!(outcome.json["side_by_side"].as_array().unwrap().len(), 2);
    assert!(outcome.notes[0].contains("closed form needs"));
}

#[test]
fn the_report_is_written_once_and_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let request = json!({"command": "elicit", "units": 50, "clusters": 5, "aim": 0.25, "out": folder.path()});
    run(request.clone()).unwrap();
    assert!(std::fs::read_to_string(folder.path().join("report.html")).unwrap().contains("trade-off"));
    assert_eq!(std::fs::read_to_string(folder.path().join("trade_off.csv")).unwrap().lines().count(), 30);
    assert!(matches!(run(request), Err(Error::Invalid(why)) if why.contains("--force")));
}

#[test]
fn each_figure_comes_with_its_table() {
    let outcome =
        run(json!({"command": "elicit", "units": 50, "clusters": 5, "at_most": 0.4, "figures": true})).unwrap();
    let page = outcome.page.unwrap();
    assert_eq!(outcome.json["figures"].as_array().unwrap().len(), 6);
    for figure in page.figures() {
        let rows: Vec<_> =
            outcome.tables.iter().filter(|(name, _)| *name == figure.name).map(|(_, table)| table.rows()).collect();
        assert_eq!(rows, [figure.data.rows()]);
    }
}

#[test]
fn laws_are_vectorised() {
    let request = json!({"command": "law", "units": 3, "alpha": 1, "quantity": "clusters", "at": [1, 2, 2.5, 3, 4]});
    let found = run(request).unwrap().tables[0].1.numbers("value").unwrap().to_vec();
    let expected = [2.0, 3.0, 0.0, 1.0, 0.0];
    assert!(found.iter().zip(expected).all(|(found, sixths)| (6.0 * found - sixths).abs() < 1e-12), "{found:?}");
}

#[test]
fn wrong_requests_are_invalid() {
    for mut request in [
        json!({"units": 0}),
        json!({"units": 1_000_000_000}),
        json!({"units": 50, "alpha": -1}),
        json!({"units": 50, "alpha_prior": [0, 1]}),
        json!({"units": 50, "alpha_prior": "stirling-gamma:1,2"}),
        json!({"units": 50, "threshold": 1}),
        json!({"units": 50, "given_clusters": 51}),
        json!({"units": 50, "dirichlet": 2}),
        json!({"units": 50, "clusters": 5, "variance": 1}),
    ] {
        request["command"] = json!("prior");
        assert!(matches!(run(request.clone()), Err(Error::Invalid(_))), "{request}");
    }
}
