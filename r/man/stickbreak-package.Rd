\docType{package}
\name{stickbreak-package}
\alias{stickbreak}
\alias{stickbreak-package}
\title{Dirichlet-process mixtures for tests, trials and samples}
\description{
\code{\link[=sb_elicit]{sb_elicit()}} turns a belief about clusters into a prior. \code{\link[=sb_irt]{sb_irt()}}, \code{\link[=sb_effects]{sb_effects()}} and \code{\link[=sb_density]{sb_density()}} return a
fit, whose tables are data frames: see \link{sb_fit}. An argument left at \code{NULL} takes the default that its description
gives.
}
\details{
Errors have the class \code{stickbreak_error}, and also \code{stickbreak_invalid} when the data or the request is wrong.
Cautions, such as chains that have not converged, are warnings of class \code{stickbreak_warning}.
}
\author{
\strong{Maintainer}: The Stickbreak authors \email{maintainer@stickbreak.invalid}

}
\keyword{internal}
