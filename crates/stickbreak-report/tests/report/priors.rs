use stickbreak::prior::{AlphaPrior, PriorLaw};
use stickbreak::table::Table;
use stickbreak_report::{Page, prior_page};

use crate::drawn_figures;

fn page(prior: AlphaPrior, units: usize, trade_off: Option<&Table>) -> Page {
    prior_page(&PriorLaw::new(prior, units).unwrap(), 0.5, &["A finding.".into()], "The methods.", trade_off)
}

#[test]
fn every_kind_of_prior_gets_its_figures() {
    for (prior, units) in
        [("1,3", 1), ("1.4,1.1", 50), ("0.01,0.01", 500), ("jeffreys", 1_000_000), ("400,0.1", 100_000)]
    {
        let page = page(prior.parse().unwrap(), units, None);
        assert_eq!(drawn_figures(&page), ["clusters", "clusters_by_alpha", "weights", "sticks", "alpha"]);
        assert!(page.html().len() < 150_000);
    }
    let columns = [("lambda", [0.1, 0.9]), ("mean", [9.0, 5.0]), ("variance", [12.0, 10.0]), ("chance", [0.2, 0.6])];
    let trade_off =
        columns.into_iter().fold(Table::default(), |table, (name, values)| table.with_numbers(name, values));
    let fixed = page(AlphaPrior::Fixed(2.0), 50, Some(&trade_off));
    assert_eq!(drawn_figures(&fixed), ["clusters", "clusters_by_alpha", "weights", "sticks", "trade_off"]);
}

#[test]
fn the_figures_show_nearly_all_of_the_prior() {
    for prior in ["1,3", "1.4,1.1", "20,2"] {
        let page = page(prior.parse().unwrap(), 200, None);
        let column =
            |name: &str, column| page.figures().find(|f| f.name == name).unwrap().data.numbers(column).unwrap();
        assert!((0.995..=1.0).contains(&column("clusters", "probability").iter().sum::<f64>()));
        let alphas = column("alpha", "alpha");
        let area = column("alpha", "density").iter().sum::<f64>() * (alphas[1] - alphas[0]);
        assert!((area - 1.0).abs() < 0.02, "{prior}: {area}");
    }
}
