//! People's covariates. Nobody is left out for lacking one.

use stickbreak::{
    data::{
        Coding, Covariates, Factor, Predictor, Source, Structure, Values,
        formula::{Formula, Variable},
    },
    flag::{CONDITIONED, COVARIATES},
    message, require,
    words::counted,
};

use crate::{
    Account, CommonColumns, Result, Sheet, phrase, refuse,
    structure::{self, Terms},
};

/// The name of a column of ones and zeros that marks the people who lack a covariate, and that column.
pub(super) type Marker = (String, Vec<f64>);

/// One variable under its column's own name, with the mean or the commonest level where it is missing, and who lacks it.
fn filled(people: &Sheet, common: &CommonColumns, variable: &mut Variable) -> Result<(Values, Vec<bool>)> {
    let alone = Formula { variables: vec![variable.clone()], terms: vec![vec![0]] };
    let terms = Terms::read(people, common, &alone, COVARIATES)?;
    let lacks: Vec<bool> = (0..people.rows()).map(|row| terms.lacking(row).is_some()).collect();
    let present: Vec<usize> = (0..people.rows()).filter(|&row| !lacks[row]).collect();
    require!(!present.is_empty(), "nobody has a value of the covariate {}", variable.column);
    let own = terms.covariates(&present)?;
    let Source { column, levels, .. } = own.coding.sources[0].clone();
    variable.column.clone_from(&column);
    let Some(levels) = levels else {
        let mut numbers = vec![own.values.iter().sum::<f64>() / present.len() as f64; people.rows()];
        present.iter().zip(own.values).for_each(|(&row, value)| numbers[row] = value);
        return Ok((Values::Numbers(numbers), lacks));
    };
    let level = |place: usize| own.row(place).iter().position(|&dummy| dummy == 1.0).map_or(0, |dummy| dummy + 1);
    let mut sizes = vec![0; levels.len()];
    (0..present.len()).for_each(|place| sizes[level(place)] += 1);
    let mut codes = vec![(0..levels.len()).max_by_key(|&level| sizes[level]).unwrap_or(0) as u32; people.rows()];
    present.iter().enumerate().for_each(|(place, &row)| codes[row] = level(place) as u32);
    Ok((Values::Levels(Factor { column, levels, codes }), lacks))
}

/// Each set of people who lack a covariate gets a marker, whose coefficient takes up how they differ from the rest.
pub(super) fn read(
    people: &Sheet,
    common: &CommonColumns,
    formula: &Formula,
    account: &mut Account,
) -> Result<(Covariates, Vec<Marker>)> {
    let (mut formula, mut values, mut markers, mut gaps) =
        (formula.clone(), Vec::new(), Vec::<Marker>::new(), Vec::new());
    for variable in &mut formula.variables {
        let (own, lacks) = filled(people, common, variable)?;
        values.push(own);
        let (count, marks) = (lacks.iter().filter(|&&lacks| lacks).count(), lacks.into_iter().map(f64::from).collect());
        if count > 0 {
            gaps.push(format!("{} for {}", variable.column, counted(count, "person")));
            if markers.iter().all(|marker| marker.1 != marks) {
                markers.push((format!("{} missing", variable.column), marks));
            }
        }
    }
    let coding = Coding::new(&formula, &values)?;
    account.facts.push(structure::describe(&coding));
    if !gaps.is_empty() {
        account.cautions.push(message!(
            "Covariates are missing: {}. Those people are kept, at the mean or the commonest level, with a coefficient for the gap.",
            phrase::list(gaps, 10)
        ));
    }
    Ok((coding.apply(&values, people.rows()), markers))
}

/// Adds a last covariate.
pub(super) fn append(structure: &mut Structure, column: &str, is_logged: bool, values: &[f64]) {
    let empty = || Covariates { coding: Coding { sources: Vec::new(), predictors: Vec::new() }, values: Vec::new() };
    let covariates = structure.covariates.get_or_insert_with(empty);
    covariates.values =
        values.iter().enumerate().flat_map(|(row, value)| covariates.row(row).iter().chain([value])).copied().collect();
    let (coding, name) = (&mut covariates.coding, if is_logged { format!("log({column})") } else { column.to_owned() });
    coding.predictors.push(Predictor { name, parts: vec![(coding.sources.len(), None)] });
    coding.sources.push(Source { column: column.to_owned(), is_logged, levels: None });
}

/// New people under a fit's coding, whose last so many covariates are markers.
pub(super) fn read_as(people: &Sheet, coding: &Coding, markers: usize) -> Result<Covariates> {
    let mut own = coding.clone();
    own.sources.truncate(own.sources.len() - markers);
    own.predictors.truncate(own.predictors.len() - markers);
    let (terms, rows) = (Terms::read_as(people, &CommonColumns::default(), &own)?, Vec::from_iter(0..people.rows()));
    if let Some((row, column)) = rows.iter().find_map(|&row| Some((row, terms.lacking(row)?))) {
        refuse!(
            "{} has no {}, which {CONDITIONED} needs; without that, a score rests on the answers alone",
            people.place(row),
            people.name(column)
        );
    }
    let found = terms.covariates(&rows)?;
    let padded = |row: usize| found.row(row).iter().copied().chain(std::iter::repeat_n(0.0, markers));
    Ok(Covariates { coding: coding.clone(), values: rows.into_iter().flat_map(padded).collect() })
}
