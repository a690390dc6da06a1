//! The right side of an R formula.

mod mixed;

use crate::{Error, Result, require};
pub use mixed::{MixedFormula, Outcome};

/// No formula expands to more terms than this.
const MOST_TERMS: usize = 1_000;
/// Nor has it more brackets inside one another.
const DEEPEST: usize = 50;

/// A column as a formula uses it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Variable {
    /// The column's name.
    pub column: String,
    /// What is done to it.
    pub treatment: Treatment,
}

/// What a formula does to a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Treatment {
    /// Numbers stay numbers, and text becomes a factor.
    AsItIs,
    /// `factor()`
    Factor,
    /// `log()`
    Log,
}

/// The variables of one term, as increasing positions in [`Formula::variables`].
pub type Term = Vec<usize>;

/// A formula with its products expanded.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Formula {
    /// Each variable, in order of first appearance.
    pub variables: Vec<Variable>,
    /// Main effects first, then two-way interactions and so on, as in R.
    pub terms: Vec<Term>,
}

impl Formula {
    /// Reads terms joined by `+` or a comma, with `:`, `*`, brackets, `factor()`, `log()` and names in backticks.
    pub fn parse(text: &str) -> Result<Self> {
        let rest = text.trim_start();
        let mut parser = Parser { text, rest: rest.strip_prefix('~').unwrap_or(rest), variables: Vec::new(), depth: 0 };
        let mut terms = parser.sum()?;
        if !parser.rest.trim().is_empty() {
            return Err(parser.stumble());
        }
        terms.retain(|term| !term.is_empty());
        terms.sort_by_key(Vec::len);
        Ok(Self { variables: parser.variables, terms })
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    variables: Vec<Variable>,
    depth: usize,
}

/// The terms of both lists, each once.
fn joined(mut terms: Vec<Term>, more: impl IntoIterator<Item = Term>) -> Result<Vec<Term>> {
    for term in more {
        if !terms.contains(&term) {
            terms.push(term);
        }
        require!(terms.len() <= MOST_TERMS, "the formula expands to more than {MOST_TERMS} terms");
    }
    Ok(terms)
}

fn crossed(left: &[Term], right: &[Term]) -> Result<Vec<Term>> {
    let product = |left: &Term, right: &Term| {
        let mut term = [left.as_slice(), right].concat();
        term.sort_unstable();
        term.dedup();
        term
    };
    joined(Vec::new(), left.iter().flat_map(|left| right.iter().map(move |right| product(left, right))))
}

impl<'a> Parser<'a> {
    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: char) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.stumble()) }
    }

    fn stumble(&self) -> Error {
        let rest = self.rest.trim();
        let place = if rest.is_empty() { "at its end".to_owned() } else { format!("from \"{rest}\" on") };
        let advice = match rest.chars().next() {
            Some('~') => "Give only the right side: the outcome is the table's own",
            Some('-') => "Terms cannot be taken away, and the population always holds an intercept",
            _ => "Terms are joined by +, : and *, with factor() and log(), and with backticks around odd names",
        };
        Error::Invalid(format!("the formula \"{}\" cannot be read {place}. {advice}", self.text.trim()).into())
    }

    fn sum(&mut self) -> Result<Vec<Term>> {
        let mut terms = self.product()?;
        while self.eat('+') || self.eat(',') {
            terms = joined(terms, self.product()?)?;
        }
        Ok(terms)
    }

    fn product(&mut self) -> Result<Vec<Term>> {
        let mut terms = self.interaction()?;
        while self.eat('*') {
            let right = self.interaction()?;
            let both = crossed(&terms, &right)?;
            terms = joined(terms, right.into_iter().chain(both))?;
        }
        Ok(terms)
    }

    fn interaction(&mut self) -> Result<Vec<Term>> {
        let mut terms = self.operand()?;
        while self.eat(':') {
            terms = crossed(&terms, &self.operand()?)?;
        }
        Ok(terms)
    }

    fn operand(&mut self) -> Result<Vec<Term>> {
        if self.eat('(') {
            self.depth += 1;
            require!(self.depth <= DEEPEST, "the formula has more than {DEEPEST} brackets inside one another");
            let terms = self.sum()?;
            self.depth -= 1;
            return self.expect(')').map(|()| terms);
        }
        let is_quoted = self.rest.trim_start().starts_with('`');
        let (mut column, mut treatment) = (self.name()?, Treatment::AsItIs);
        require!(
            is_quoted || column != "0",
            "the formula \"{}\" drops the intercept, but the population always holds one",
            self.text.trim()
        );
        if column == "1" && !is_quoted {
            return Ok(vec![Vec::new()]);
        }
        if self.eat('(') {
            treatment = match column {
                "factor" | "as.factor" => Treatment::Factor,
                "log" => Treatment::Log,
                _ => {
                    let message = format!("a formula has factor() and log(), but not {column}(); make that a column");
                    return Err(Error::Invalid(message.into()));
                }
            };
            column = self.name()?;
            self.expect(')')?;
        }
        let variable = Variable { column: column.to_owned(), treatment };
        let place = self.variables.iter().position(|known| *known == variable).unwrap_or_else(|| {
            self.variables.push(variable);
            self.variables.len() - 1
        });
        Ok(vec![vec![place]])
    }

    fn name(&mut self) -> Result<&'a str> {
        let start = self.rest.trim_start();
        let is_plain = |letter: char| letter.is_alphanumeric() || "._".contains(letter);
        let found = match start.strip_prefix('`') {
            Some(quoted) => quoted.split_once('`'),
            None => Some(start.split_at(start.find(|letter| !is_plain(letter)).unwrap_or(start.len()))),
        };
        let (name, rest) = found.filter(|(name, _)| !name.is_empty()).ok_or_else(|| self.stumble())?;
        self.rest = rest;
        Ok(name)
    }
}

#[cfg(test)]
mod tests {
    use super::Formula;

    fn terms(text: &str) -> Vec<String> {
        let Formula { variables, terms } = Formula::parse(text).unwrap();
        let name = |term: &Vec<usize>| term.iter().map(|&at| &*variables[at].column).collect::<Vec<_>>().join(":");
        terms.iter().map(name).collect()
    }

    #[test]
    fn products_expand_in_the_order_of_r() {
        assert_eq!(terms("a*b + c"), ["a", "b", "c", "a:b"]);
        assert_eq!(terms("~ 1 + (a + b):`x y`, log(z) + a"), ["z", "a", "a:x y", "b:x y"]);
        assert_eq!(terms("a * b * c"), ["a", "b", "c", "a:b", "a:c", "b:c", "a:b:c"]);
    }

    #[test]
    fn what_cannot_be_read_is_shown() {
        let deep = "(".repeat(9_999);
        let cases = [
            ("a + ", "at its end"),
            ("y ~ a", "right side"),
            ("a - 1", "intercept"),
            ("0 + a", "intercept"),
            ("poly(a, 2)", "not poly()"),
            ("mean age", "\"age\""),
            (&deep, "brackets"),
        ];
        for (text, part) in cases {
            assert!(Formula::parse(text).unwrap_err().to_string().contains(part), "{text}");
        }
    }
}
