% Generated from the Rust options by `cargo run --example packages`. Do not edit.
\name{sb_report}
\alias{sb_report}
\title{Write the HTML report of a run again, or its figures as SVG}
\description{
Write the HTML report of a run again, or its figures as SVG. The page works offline, and holds the findings, the
figures and a methods paragraph.
}
\usage{
sb_report(x, out = NULL, figures = NULL, force = FALSE, ..., item = NULL)
}
\arguments{
\item{x}{A fit, the path of a run folder, a prior or a study.}
\item{out}{The HTML file to write. Without it, the page goes to a temporary file and, in an interactive session, is opened.}
\item{figures}{Also save each figure as SVG, and its data as CSV, in this folder.}
\item{force}{Replace those files if they exist.}
\item{...}{Nothing. The arguments after these need their whole names.}
\item{item}{Show only these items of a test, each with its curves, information and fit: names, or patterns with * and ?.}
}
\value{
The page's path, invisibly.
}
\examples{
sb_report(sb_elicit(50, clusters = 5), tempfile(fileext = ".html"))
}
