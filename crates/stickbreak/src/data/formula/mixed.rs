//! A whole formula in lme4's notation, with one term that varies by unit.

use super::{Formula, Parser, Treatment, Variable};
use crate::{Error, Result, require};

/// The left side.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    /// One column.
    Column(Variable),
    /// `cbind(events, failures)`
    EventsAndFailures([String; 2]),
    /// `cbind(events, trials - events)`
    EventsAndTrials([String; 2]),
}

/// A mixed model, before any column is read.
#[derive(Debug, Clone, PartialEq)]
pub struct MixedFormula {
    /// The outcome.
    pub outcome: Outcome,
    /// The fixed terms. They include the slope that varies, and not the units' own intercepts.
    pub fixed: Formula,
    /// The known parts of the predictor.
    pub offsets: Vec<Variable>,
    /// The columns that together name a unit.
    pub unit: Vec<String>,
    /// The position among the fixed variables of the one whose slope varies. With none, the intercept varies.
    pub slope: Option<usize>,
    /// Whether each unit has a fixed intercept of its own.
    pub has_unit_intercepts: bool,
}

/// A term such as `(0 + dose | site)`, as it was typed.
struct Varying<'a> {
    has_intercept: bool,
    slopes: Vec<&'a str>,
    /// Several, if each is nested in the one before.
    units: Vec<&'a str>,
}

/// The parts between the separators that lie outside all brackets and backticks, each with the separator before it.
fn split<'a>(text: &'a str, separators: &[char]) -> Vec<(char, &'a str)> {
    let (mut parts, mut start, mut before) = (Vec::new(), 0, ' ');
    let (mut depth, mut is_quoted) = (0, false);
    for (at, letter) in text.char_indices() {
        match letter {
            '`' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth -= 1,
            _ if !is_quoted && depth == 0 && separators.contains(&letter) => {
                parts.push((before, text[start..at].trim()));
                (start, before) = (at + 1, letter);
            }
            _ => {}
        }
    }
    parts.push((before, text[start..].trim()));
    parts
}

fn pieces(text: &str, separator: char) -> Vec<&str> {
    split(text, &[separator]).into_iter().map(|(_, piece)| piece).collect()
}

/// What is inside the brackets of a call to this function.
fn argument<'a>(text: &'a str, function: &str) -> Option<&'a str> {
    text.strip_prefix(function)?.trim_start().strip_prefix('(')?.strip_suffix(')')
}

/// One column, perhaps inside `log()` or `factor()`.
fn variable(text: &str) -> Option<Variable> {
    let mut parser = Parser { text, rest: text, variables: Vec::new(), depth: 0 };
    let is_whole = parser.operand().is_ok() && parser.rest.trim().is_empty() && parser.variables.len() == 1;
    parser.variables.pop().filter(|_| is_whole)
}

fn column(text: &str) -> Option<String> {
    variable(text).filter(|variable| variable.treatment != Treatment::Log).map(|variable| variable.column)
}

/// The terms of a sum, and whether it keeps its intercept.
fn terms(text: &str) -> Result<(Vec<&str>, bool)> {
    let (mut terms, mut has_intercept) = (Vec::new(), true);
    for (sign, term) in split(text, &['+', '-']) {
        match (sign, term) {
            ('-', "1") | (' ' | '+', "0") => has_intercept = false,
            ('-', _) => return Err(Error::Invalid(format!("a formula cannot take {term} away; leave it out").into())),
            (_, "1") | (' ', "") => {}
            _ => terms.push(term),
        }
    }
    Ok((terms, has_intercept))
}

fn outcome(text: &str) -> Result<Outcome> {
    let counts = |inside: &str| {
        let [events, rest] = pieces(inside, ',')[..] else { return None };
        match pieces(rest, '-')[..] {
            [failures] => Some(Outcome::EventsAndFailures([column(events)?, column(failures)?])),
            [trials, again] if again == events => Some(Outcome::EventsAndTrials([column(events)?, column(trials)?])),
            _ => None,
        }
    };
    let found = argument(text, "cbind").map_or_else(|| variable(text).map(Outcome::Column), counts);
    let forms = "a column, log(column), cbind(events, failures) or cbind(events, trials - events)";
    found.ok_or_else(|| Error::Invalid(format!("the outcome \"{text}\" cannot be read. It must be {forms}").into()))
}

impl<'a> Varying<'a> {
    fn parse(term: &'a str) -> Result<Option<Self>> {
        let sides = argument(term, "").map_or(Vec::new(), |inside| pieces(inside, '|'));
        let ([left, right] | [left, "", right]) = sides[..] else { return Ok(None) };
        let (slopes, has_intercept) = terms(left)?;
        Ok(Some(Self { has_intercept, slopes, units: pieces(right, '/') }))
    }

    fn is_single(&self) -> bool {
        self.units.len() == 1 && self.slopes.len() + usize::from(self.has_intercept) == 1
    }
}

/// A column, or a combination of columns, as fixed terms.
fn as_factors(unit: &str) -> String {
    pieces(unit, ':').iter().map(|name| format!("factor({name})")).collect::<Vec<_>>().join(":")
}

/// Whether a term is an intercept for each level of these columns.
fn is_intercepts_of(term: &str, unit: &str) -> bool {
    let columns = |text| pieces(text, ':').into_iter().map(column).collect::<Option<Vec<_>>>();
    columns(term).is_some_and(|own| Some(own) == columns(unit))
}

/// The formula that keeps the first slope that varies, or else the first intercept, and makes the rest fixed.
fn nearest(left: &str, fixed: &[&str], varying: &[Varying]) -> String {
    let kept = varying.iter().find(|term| !term.slopes.is_empty()).unwrap_or(&varying[0]);
    let slope = kept.slopes.iter().copied().find(|slope| variable(slope).is_some());
    let unit = kept.units.join(":");
    let mut terms = Vec::new();
    for term in varying.iter().filter(|term| term.has_intercept) {
        let levels = (1..=term.units.len()).map(|depth| term.units[..depth].join(":"));
        // Beside the units' own intercepts, those of what they are nested in would add nothing.
        terms.extend(levels.filter(|level| match slope {
            Some(_) => *level == unit || term.units != kept.units,
            None => *level != unit,
        }));
    }
    let mut terms: Vec<String> = terms.iter().map(|level| as_factors(level)).collect();
    terms
        .extend(fixed.iter().filter(|term| slope.is_some() || !is_intercepts_of(term, &unit)).map(|&term| term.into()));
    let known = Formula::parse(&terms.join(" + ")).unwrap_or_default();
    let is_new = |slope: &&&str| variable(slope).is_none_or(|slope| known.main_effect(&slope).is_none());
    terms.extend(varying.iter().flat_map(|term| &term.slopes).filter(is_new).map(|&slope| slope.into()));
    terms.push(slope.map_or_else(|| format!("(1 | {unit})"), |slope| format!("(0 + {slope} | {unit})")));
    let is_first = |&(place, term): &(usize, &String)| !terms[..place].contains(term);
    let terms: Vec<&str> = terms.iter().enumerate().filter(is_first).map(|(_, term)| term.as_str()).collect();
    format!("{left} ~ {}", terms.join(" + "))
}

impl Formula {
    /// The position of a variable, if it is a term by itself.
    fn main_effect(&self, variable: &Variable) -> Option<usize> {
        self.variables.iter().position(|known| known == variable).filter(|&place| self.terms.contains(&vec![place]))
    }
}

impl MixedFormula {
    /// Reads a formula. One that cannot be fitted is refused with the nearest that can.
    pub fn parse(text: &str) -> Result<Self> {
        let invalid = |reason: String| Error::Invalid(reason.into());
        let example = "as in y ~ x + (1 | patient)";
        require!(text.len() <= 20_000, "the formula is longer than 20,000 characters");
        let [left, right] = pieces(text, '~')[..] else {
            return Err(invalid(format!("the formula \"{text}\" needs an outcome, one ~ and terms, {example}")));
        };
        let (outcome, (all, has_intercept)) = (outcome(left)?, terms(right)?);
        let (mut typed, mut varying) = (Vec::new(), Vec::new());
        for term in all {
            require!(pieces(term, '|').len() == 1, "the term {term} needs brackets around it, {example}");
            match Varying::parse(term)? {
                Some(term) => varying.push(term),
                None => typed.push(term),
            }
        }
        let Some(first) = varying.first() else {
            return Err(invalid(format!("the formula \"{text}\" has no term that varies by unit, {example}")));
        };
        let refuse = |reason: &str| {
            invalid(format!("{reason}. The nearest formula that can be fitted is {}", nearest(left, &typed, &varying)))
        };
        let unit: Option<Vec<_>> = first.units.iter().flat_map(|unit| pieces(unit, ':')).map(column).collect();
        let unit = unit.ok_or_else(|| invalid(format!("a column of units must follow the |, {example}")))?;
        if varying.len() > 1 || !first.is_single() {
            return Err(refuse("exactly one term can vary by unit: the intercept, or one slope"));
        }
        let (mut offsets, mut terms, mut has_unit_intercepts) = (Vec::new(), vec!["1"], false);
        for &term in &typed {
            if let Some(inside) = argument(term, "offset") {
                let offset = variable(inside).filter(|offset| offset.treatment != Treatment::Factor);
                offsets.push(offset.ok_or_else(|| invalid(format!("{term} must hold a column or log(column)")))?);
            } else if is_intercepts_of(term, first.units[0]) {
                has_unit_intercepts = true;
            } else {
                terms.push(term);
            }
        }
        let fixed = Formula::parse(&terms.join(" + "))?;
        require!(
            unit.len() > 1 || fixed.variables.iter().all(|variable| variable.column != unit[0]),
            "{0} names the units, so among the fixed terms it can only be factor({0}), by itself",
            unit[0]
        );
        if !has_intercept && !has_unit_intercepts {
            return Err(refuse("the intercept cannot be dropped"));
        }
        let slope = match first.slopes.first() {
            None if has_unit_intercepts => return Err(refuse("a unit's intercept cannot both be fixed and vary")),
            None => None,
            Some(slope) => {
                let slope =
                    variable(slope).ok_or_else(|| refuse("the slope that varies must be that of one column"))?;
                let reason = "the slope that varies must also be a fixed term, which is its mean";
                Some(fixed.main_effect(&slope).ok_or_else(|| refuse(reason))?)
            }
        };
        Ok(Self { outcome, fixed, offsets, unit, slope, has_unit_intercepts })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_notation_of_lme4_is_read() {
        let trial = MixedFormula::parse("math ~ 0 + factor(school) + female * small + (small - 1 | school)").unwrap();
        assert!(trial.has_unit_intercepts && trial.unit == ["school"]);
        assert_eq!((trial.slope, trial.fixed.terms.len()), (Some(1), 3));
        let herds = MixedFormula::parse("cbind(ill, `herd size` - ill) ~ offset(log(t)) + (1|farm:`a|b`)").unwrap();
        assert_eq!(herds.outcome, Outcome::EventsAndTrials(["ill".into(), "herd size".into()]));
        assert_eq!(herds.offsets, [Variable { column: "t".into(), treatment: Treatment::Log }]);
        assert!(herds.fixed.terms.is_empty() && herds.unit == ["farm", "a|b"] && herds.slope.is_none());
    }

    #[test]
    fn a_refusal_shows_a_formula_that_is_accepted() {
        let cases = [
            ("y ~ x + (x | g)", "y ~ factor(g) + x + (0 + x | g)"),
            ("y ~ x * w + (1 + x + w || g)", "y ~ factor(g) + x * w + (0 + x | g)"),
            ("y ~ x + (1 | g) + (0 + x | g)", "y ~ factor(g) + x + (0 + x | g)"),
            ("y ~ x + (1 | g) + (1 | item)", "y ~ factor(item) + x + (1 | g)"),
            ("y ~ offset(t) + (1 | a/b)", "y ~ factor(a) + offset(t) + (1 | a:b)"),
            ("y ~ (0 + x | g)", "y ~ x + (0 + x | g)"),
            ("y ~ factor(g) + (1 | g)", "y ~ (1 | g)"),
            ("y ~ x - 1 + (1 | g)", "y ~ x + (1 | g)"),
        ];
        for (text, nearest) in cases {
            let refusal = MixedFormula::parse(text).unwrap_err().to_string();
            assert!(refusal.ends_with(nearest), "{text}: {refusal}");
            MixedFormula::parse(nearest).unwrap();
        }
    }

    #[test]
    fn what_cannot_be_read_is_named() {
        let cases = [
            ("x + (1 | g)", "needs an outcome"),
            ("y ~ x", "no term that varies"),
            ("y ~ x + 1 | g", "brackets"),
            ("y / n ~ (1 | g)", "cbind"),
            ("y ~ g:x + x + (0 + x | g)", "names the units"),
            ("y ~ offset(2 * t) + (1 | g)", "must hold a column"),
            ("y ~ (1 | )", "column of units"),
            ("y ~ x + + (1 | g)", "cannot be read"),
        ];
        for (text, part) in cases {
            let refusal = MixedFormula::parse(text).unwrap_err().to_string();
            assert!(refusal.contains(part), "{text}: {refusal}");
        }
    }
}
