\name{sb_save}
\alias{sb_save}
\alias{sb_load}
\title{Save and open run folders}
\usage{
sb_save(fit, folder, force = FALSE)

sb_load(folder)
}
\arguments{
\item{fit}{A fit.}

\item{folder}{The run folder.}

\item{force}{Replace an earlier run in that folder.}
}
\value{
The fit; invisibly, from \code{sb_save()}.
}
\description{
A run folder holds plain CSV files and the report. It opens in R, in Python and on the command line, whichever made
it. \code{saveRDS()} also keeps a fit whole.
}
\examples{
fit <- sb_irt(sb_simulate(units = 100, items = 8, seed = 1)$data, seed = 1)
folder <- tempfile()
sb_save(fit, folder)
sb_load(folder)$reliability
}
