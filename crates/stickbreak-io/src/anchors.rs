//! A table of items whose parameters are known, such as the `items.csv` of an earlier run or mirt's coefficients.

use stickbreak::{data::ItemLabel, limits, options::Anchor, require};

use crate::{Mark, Result, Sheet, number::Numbers, refuse, write};

/// Items whose parameters are known.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Bank {
    /// Their parameters.
    pub anchors: Vec<Anchor>,
    /// The codes to which their thresholds belong, where the table gives them.
    pub labels: Vec<ItemLabel>,
}

/// How a table gives the items' locations.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// On the scale of ability.
    Thresholds,
    /// As the intercepts `d` of the logit `a1 theta + d`.
    Intercepts,
}

/// The columns whose names are the stem and 1, 2 and so on.
fn numbered(sheet: &Sheet, stem: &str) -> Result<Vec<usize>> {
    (1..=limits::CATEGORIES).map_while(|step| sheet.recognise(&[&format!("{stem}{step}")]).transpose()).collect()
}

/// Reads the columns `item`, `difficulty` or `threshold_1` and on, `discrimination`, `guessing` and `categories`, or
/// those that mirt gives in either of its forms.
pub fn read(sheet: &Sheet, decimal: Option<Mark>) -> Result<Bank> {
    let mut found = None;
    for (form, slope, single, stem, guessing) in [
        (Form::Thresholds, "discrimination", "difficulty", "threshold", &["guessing"][..]),
        (Form::Thresholds, "a", "b", "b", &["g", "c"]),
        (Form::Intercepts, "a1", "d", "d", &["g"]),
    ] {
        let (named, steps) = (
            [sheet.recognise(&[single])?, sheet.recognise(&[slope])?, sheet.recognise(guessing)?],
            numbered(sheet, stem)?,
        );
        // A lone letter could be anything.
        if (named[0].is_some() || !steps.is_empty()) && (named[1].is_some() || single.len() > 1) {
            found = Some((form, named, steps));
            break;
        }
    }
    let (Some(item), Some((form, named, thresholds))) = (sheet.recognise(&["item"])?.or(sheet.row_names()), found)
    else {
        refuse!(
            "the anchored items need the columns item and difficulty or threshold_1, or mirt's a1 and d or a and b, \
             but have {}",
            sheet.listing()
        )
    };
    let used: Vec<usize> = named.into_iter().flatten().chain(thresholds.iter().copied()).collect();
    let numbers = Numbers::without_codes(sheet, &used, decimal);
    let values = |column: Option<usize>| column.map_or(Ok(vec![f64::NAN; sheet.rows()]), |at| numbers.column(at));
    let (difficulties, slopes, guessing) = (values(named[0])?, values(named[1])?, values(named[2])?);
    let steps = thresholds.iter().map(|&column| numbers.column(column)).collect::<Result<Vec<_>>>()?;
    // Only mirt's partial credit items have a d0, and each of their intercepts adds up the steps before it.
    let bases = values(sheet.recognise(&["d0"])?.filter(|_| form == Form::Intercepts))?;
    for (name, neutral, what) in
        [("u", 1.0, "an upper asymptote"), ("a2", 0.0, "a second dimension"), ("ak1", 1.0, "nominal categories")]
    {
        let Some(column) = sheet.recognise(&[name])? else { continue };
        if let Some(row) = numbers.column(column)?.iter().position(|&value| !value.is_nan() && value != neutral) {
            refuse!("{}, but no model here has {what}", sheet.cite(column, row));
        }
    }

    let given = |value: f64| (!value.is_nan()).then_some(value);
    let (mut anchors, mut labels) = (Vec::new(), Vec::new());
    let categories = sheet.recognise(&["categories"])?;
    let mut seen = hashbrown::HashSet::new();
    for row in (0..sheet.rows()).filter(|&row| !sheet.is_blank(row)) {
        let name = write::restored(&sheet.cells(item).get(row).label()).to_owned();
        let place = sheet.place(row);
        let mut own: Vec<f64> = steps.iter().map_while(|step| given(step[row])).collect();
        let has_gap = steps[own.len()..].iter().any(|step| !step[row].is_nan());
        require!(!has_gap, "the anchored item {name} in {place} lacks threshold_{}", own.len() + 1);
        if own.is_empty() {
            own.extend(given(difficulties[row]));
        }
        require!(!own.is_empty(), "the anchored item {name} in {place} has no difficulty; remove the row to free it");
        if form == Form::Intercepts {
            require!(slopes[row] > 0.0, "the anchored item {name} in {place} needs an a1 above zero");
            let before = std::iter::once(bases[row]).chain(own.clone());
            for (value, before) in own.iter_mut().zip(before) {
                *value = (if bases[row].is_nan() { 0.0 } else { before } - *value) / slopes[row];
            }
        }
        require!(seen.insert(name.clone()), "the item {name} is anchored a second time in {place}");
        if let Some(column) = categories.filter(|&column| !sheet.cells(column).get(row).is_missing()) {
            let text = sheet.cells(column).get(row).label();
            let codes: Vec<i64> =
                write::restored(&text).split_whitespace().map_while(|code| code.parse().ok()).collect();
            let is_sound = codes.len() == own.len() + 1 && (1..codes.len()).all(|at| !codes[..at].contains(&codes[at]));
            require!(is_sound, "{}, but needs {} codes with spaces between", sheet.cite(column, row), own.len() + 1);
            labels.push(ItemLabel { name: name.clone(), codes });
        }
        let (discrimination, guessing) = (given(slopes[row]), given(guessing[row]));
        anchors.push(Anchor { item: name, thresholds: own, discrimination, guessing });
    }
    require!(!anchors.is_empty(), "the table of anchored items has no rows");
    Ok(Bank { anchors, labels })
}
