//! Tells ratios from their logs and from differences, so that a ratio is never pooled as it stands.

use stickbreak::{
    data::measure::Measure,
    flag::{LOWER, MEASURE, TRANSFORM, UPPER},
    presentation::Level,
    require,
};

use crate::{Result, Sheet, refuse, sheet::plain};

/// Standard errors suit intervals whose widths they give to within this share, on average.
const SUITED: f64 = 0.1;
/// An estimate that is this share of its interval from the middle, on average, is not in the middle.
const OFF_CENTRE: f64 = 0.05;

/// The ratio that a name stands for, and whether it is that of its log.
pub(super) fn named(name: &str) -> Option<(Measure, bool)> {
    let name = plain(name);
    let logged = name.strip_prefix("log").or_else(|| name.strip_prefix("ln"));
    let measure = match logged.unwrap_or(&name) {
        "or" | "aor" | "oddsratio" | "petoor" => Measure::Or,
        "rr" | "riskratio" | "relativerisk" => Measure::Rr,
        "irr" | "rateratio" => Measure::Irr,
        "hr" | "hazardratio" => Measure::Hr,
        "ratio" => Measure::Ratio,
        _ => return None,
    };
    Some((measure, logged.is_some()))
}

pub(super) struct Variances {
    pub column: usize,
    pub values: Vec<f64>,
    pub fact: String,
}

/// Estimates as the table gives them. They have variances, an interval or both.
pub(super) struct Estimates {
    pub column: usize,
    pub values: Vec<f64>,
    pub variances: Option<Variances>,
    /// The columns of the two ends, and their values.
    pub interval: Option<([usize; 2], [Vec<f64>; 2])>,
}

/// How far the intervals are, on one scale, from having their estimates in the middle and from the widths that the
/// variances give. The second is NaN without variances.
#[derive(Clone, Copy)]
struct Misfit {
    centre: f64,
    width: f64,
}

fn average(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.filter(|value| value.is_finite()).fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
    sum / count
}

impl Estimates {
    fn misfit(&self, scale: fn(f64) -> f64) -> Option<Misfit> {
        let (_, [lower, upper]) = self.interval.as_ref()?;
        let width = |row: usize| scale(upper[row]) - scale(lower[row]);
        let off_centre =
            |row: usize| (scale(upper[row]) + scale(lower[row]) - 2.0 * scale(self.values[row])) / width(row);
        let implied = |row: usize| self.variances.as_ref().map_or(f64::NAN, |given| given.values[row].sqrt());
        let off_width = |row: usize| (width(row) / (2.0 * Level::USUAL.half_width() * implied(row))).ln().abs();
        let rows = 0..self.values.len();
        Some(Misfit {
            centre: average(rows.clone().map(|row| off_centre(row).abs())),
            width: average(rows.map(off_width)),
        })
    }

    /// Whether they are ratios that have not been logged. Where that cannot be told, it asks.
    fn are_ratios(&self, sheet: &Sheet, measure: Option<Measure>) -> Result<bool> {
        let name = sheet.name(self.column);
        let lower = self.interval.iter().flat_map(|(_, [lower, _])| lower);
        let has_negatives = self.values.iter().chain(lower).any(|&value| value < 0.0);
        let is_logged = named(name).is_some_and(|(_, is_logged)| is_logged);
        if has_negatives && self.values.iter().any(|&value| value < 0.0) || is_logged {
            return Ok(false);
        } else if named(name).is_some() {
            return Ok(true);
        } else if has_negatives || measure.is_some_and(|measure| !measure.is_ratio()) {
            return Ok(false);
        }
        let misfits = self.misfit(|value| value).zip(self.misfit(f64::ln));
        if let Some((plain, logged)) = misfits.filter(|(_, logged)| logged.centre.is_finite()) {
            let suits_logs = logged.width < SUITED && 2.0 * logged.width < plain.width && logged.centre < 0.2;
            if suits_logs || logged.centre < OFF_CENTRE && 3.0 * logged.centre < plain.centre {
                return Ok(true);
            } else if 2.0 * plain.centre < logged.centre || self.variances.is_some() && measure.is_none() {
                return Ok(false);
            } else if measure.is_some() {
                return Ok(true);
            }
            refuse!(
                "the estimates in {name} and their intervals are all above zero, and could be ratios or not. If they \
                 are, add {} or {}; if they are differences, add {}",
                MEASURE.text("or"),
                MEASURE.text("rr"),
                MEASURE.text("md")
            );
        }
        // metafor and meta keep logs under these names.
        require!(
            measure.is_none() || matches!(&*plain(name), "yi" | "te"),
            "the estimates in {name} are all above zero, so they could be ratios or their logs. If they are logs, \
             give {} in place of {MEASURE}; if not, take their logs, or name their interval with {LOWER} and {UPPER}",
            TRANSFORM.text("exp")
        );
        Ok(false)
    }

    /// Each estimate and its variance on the scale that is pooled, the columns behind those two, the sentence that says
    /// how they were got, and the measure.
    #[allow(clippy::type_complexity, reason = "the parts go straight into one struct")]
    pub(super) fn on_pooled_scale(
        self,
        sheet: &Sheet,
        given: Option<Measure>,
    ) -> Result<(Vec<[f64; 2]>, [usize; 2], String, Option<Measure>)> {
        let (name, are_ratios) = (sheet.name(self.column), self.are_ratios(sheet, given)?);
        let told = named(name).map(|(measure, _)| measure).filter(|&measure| measure != Measure::Ratio || are_ratios);
        if let [Some(given), Some(told)] = [given, told].map(|measure| measure.filter(|&it| it != Measure::Ratio)) {
            require!(
                given == told,
                "{name} holds {}, but {MEASURE} asks for {}",
                told.names()[0][1],
                given.names()[0][1]
            );
        }
        let measure = given.or(told).or(are_ratios.then_some(Measure::Ratio));
        let scale = if are_ratios { f64::ln } else { |value| value };
        let mut fact = format!("Estimates: {}{name}. ", if are_ratios { "the logs of the ratios in " } else { "" });
        let positive = |column: usize, values: &[f64]| match values.iter().position(|&value| are_ratios && value <= 0.0)
        {
            Some(row) => refuse!("{}, but a ratio must be above zero to have a log", sheet.cite(column, row)),
            None => Ok(()),
        };
        positive(self.column, &self.values)?;
        // Stata prints the standard error of the ratio itself, and RevMan that of its log.
        let is_of_logs = |given: &&Variances| {
            let name = plain(sheet.name(given.column));
            name.contains("log") || name.contains("ln") || self.misfit(f64::ln).is_some_and(|fit| fit.width < SUITED)
        };
        let (spread, variances) = match (
            self.variances.as_ref().filter(|given| !are_ratios || is_of_logs(given)),
            &self.interval,
        ) {
            (Some(given), _) => {
                fact += &given.fact;
                (given.column, given.values.clone())
            }
            (None, Some(([from, to], [lower, upper]))) => {
                positive(*from, lower)?;
                for (row, &value) in self.values.iter().enumerate() {
                    let is_unsound = value < lower[row] || value > upper[row] || lower[row] >= upper[row];
                    require!(
                        !is_unsound,
                        "{}, but its interval runs from {} to {}; it must hold the estimate, and have some width",
                        sheet.cite(self.column, row),
                        lower[row],
                        upper[row]
                    );
                }
                fact += &format!(
                    "Standard errors: from the 95% intervals in {} and {}.",
                    sheet.name(*from),
                    sheet.name(*to)
                );
                let error = |(&lower, &upper)| (scale(upper) - scale(lower)) / (2.0 * Level::USUAL.half_width());
                (*to, lower.iter().zip(upper).map(|ends| error(ends).powi(2)).collect())
            }
            (None, None) => refuse!(
                "{name} holds ratios, which are pooled as logs, and nothing shows whether their errors are those of the \
                 logs. Give the logs and their errors, or name the ratios' interval with {LOWER} and {UPPER}"
            ),
        };
        let rows = self.values.iter().zip(variances).map(|(&value, variance)| [scale(value), variance]).collect();
        Ok((rows, [self.column, spread], fact, measure))
    }
}
