% Generated from the Rust options by `cargo run --example packages`. Do not edit.
\name{sb_score}
\alias{sb_score}
\title{Estimate new units under the posterior of a run, or score people from a bank of items}
\description{
Estimate new units under the posterior of a run, or score people from a bank of items. The new units do not change
the posterior. Items are matched by name.
}
\usage{
sb_score(fit, data, cut = NULL, top = NULL, plausible_values = NULL, ..., id = NULL,
  missing = NULL, decimal = NULL, sheet = NULL, delimiter = NULL, encoding = NULL,
  items = NULL, exclude = NULL, wrong = NULL, frequency = NULL, item_column = NULL,
  response_column = NULL, repeats = NULL, conditioned = FALSE, scale = NULL,
  model = NULL, reference = NULL, key = NULL, categories = NULL, reverse = NULL,
  score_table = NULL, estimate = NULL, se = NULL, vi = NULL, events = NULL,
  trials = NULL, exposure = NULL, expected = NULL, offset = NULL, lower = NULL,
  upper = NULL, measure = NULL, arms = NULL, cells = NULL, correlation = NULL,
  sample_size = NULL, column = NULL, out = NULL, force = FALSE)
}
\arguments{
\item{fit}{A fit, or the path of a run folder.}
\item{data}{A data frame, a matrix, a vector, a named list of columns, or the path of a file.}
\item{cut}{Give each unit's chance of lying above this value, and the share of the population that does. Several values make
bands (default: 0, or the mean of the scale).}
\item{top}{Give each unit's chance of being in this top percentage of the units (default: 10).}
\item{plausible_values}{Plausible values to draw for each unit (default: 0).}
\item{...}{Nothing. The arguments after these need their whole names.}
\item{id}{The column that identifies each unit, or several with commas between them (default: recognised by its name). Give
its name, bare or quoted, its position, or its values.}
\item{missing}{Codes that mean no value, beside an empty cell, NA, NaN and a full stop.}
\item{decimal}{The decimal mark, where numbers such as 1,234 leave it in doubt.\cr
\verb{"point"}: 1.5.\cr
\verb{"comma"}: 1,5.}
\item{sheet}{The sheet of a workbook that has several.}
\item{delimiter}{The character between cells, "tab", or "space" for any run of spaces (default: detected).}
\item{encoding}{The text's encoding, such as windows-1252 (default: detected).}
\item{items}{The items to use: names, patterns with * and ?, or positions such as @5-9 (default: every column but the
identifier).}
\item{exclude}{Columns or items to leave out: names, patterns with * and ?, or positions.}
\item{wrong}{Codes to score as wrong, or as the lowest category.}
\item{frequency}{The column that says how many people gave each row's answers (default: freq, frequency, count or n). Give its name,
bare or quoted, its position, or its values.}
\item{item_column}{With one row per answer, the column that names the item (default: item or question). Give its name, bare or quoted,
its position, or its values.}
\item{response_column}{With one row per answer, the column of answers (default: resp, response, score or answer). Give its name, bare or
quoted, its position, or its values.}
\item{repeats}{Which to keep of a person's repeated rows, or of repeated answers to an item (default: stop).\cr
\verb{"first"}: The one nearest the top of the table.\cr
\verb{"last"}: The one nearest the bottom.}
\item{conditioned}{Score people given their group and covariates, as a survey would (default: from their answers alone).}
\item{scale}{Another reported scale: standard, items, or the MEAN,SD of the run's population or of the reference.}
\item{model}{The model of the bank's items, or one for each set of them (default: as the bank shows).}
\item{reference}{The normal population behind the scores, on the bank's scale (default: \verb{c(0, 1)}). With a run, use its items as
a bank. Give \verb{c(mean, sd)}.}
\item{key}{The right answers to raw responses: in the items' order, by item, as a table or a file.}
\item{categories}{The items' codes or labels, from lowest to highest (default: the bank's, or from 0 or 1 as the answers show).}
\item{reverse}{Items whose codes run the other way: names, or patterns with * and ?.}
\item{score_table}{Also write the table from total score to scale score, as CSV.}
\item{estimate}{The column of estimates (default: yi, TE, estimate, tau_hat, tau, effect or y). Give its name, bare or quoted, its
position, or its values.}
\item{se}{The column of standard errors (default: sei, se, seTE, std.error or, beside y, sigma). Give its name, bare or
quoted, its position, or its values.}
\item{vi}{The column of sampling variances (default: vi or variance). Give its name, bare or quoted, its position, or its
values.}
\item{events}{The column of counts of events (default: xi, events or observed). Give its name, bare or quoted, its position, or
its values.}
\item{trials}{The column of trials (default: ni, trials or n). Give its name, bare or quoted, its position, or its values.}
\item{exposure}{The column of exposures (default: ti or exposure). Give its name, bare or quoted, its position, or its values.}
\item{expected}{The column of expected events, for ratios of observed to expected (default: expected). Give its name, bare or
quoted, its position, or its values.}
\item{offset}{The column of a known part of each row's predictor, such as the log odds that its case mix predicts. Give its name,
bare or quoted, its position, or its values.}
\item{lower}{The column of the lower ends of 95\% intervals, in place of standard errors (default: lower, ci.lb and the like).
Give its name, bare or quoted, its position, or its values.}
\item{upper}{The column of their upper ends. Give its name, bare or quoted, its position, or its values.}
\item{measure}{The effect to take from two arms or from correlations (default: or, irr, smd or zcor, as the columns suggest).\cr
\verb{"or"}: Odds ratio; counts have the exact conditional likelihood.\cr
\verb{"rr"}: Risk ratio.\cr
\verb{"rd"}: Risk difference.\cr
\verb{"irr"}: Incidence rate ratio; counts have the exact conditional likelihood.\cr
\verb{"smd"}: Standardised mean difference (Hedges' g).\cr
\verb{"md"}: Mean difference.\cr
\verb{"zcor"}: Correlation, pooled as Fisher's z.}
\item{arms}{The treated arm's columns and then the control's: events and size, events and time, or mean, SD and size.}
\item{cells}{The columns of a two-by-two table: the treated with an event and without, and then the controls.}
\item{correlation}{The column of correlations (default: ri, r, cor or correlation). Give its name, bare or quoted, its position, or its
values.}
\item{sample_size}{The column of their sample sizes (default: ni or n). Give its name, bare or quoted, its position, or its values.}
\item{column}{The column of values. Give its name, bare or quoted, its position, or its values.}
\item{out}{The CSV file to write.}
\item{force}{Replace that file if it exists.}
}
\value{
A data frame like \code{fit$units}.
}
\examples{
test <- sb_simulate(units = 105, items = 8, seed = 1)$data
fit <- sb_irt(test[1:100, ], seed = 1)
sb_score(fit, test[101:105, ])
}
