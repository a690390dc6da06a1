\name{sb_figures}
\alias{sb_figures}
\alias{plot.sb_result}
\title{Figures}
\usage{
sb_figures(x)

\method{plot}{sb_result}(x, y = 1, ..., item = NULL)
}
\arguments{
\item{x}{A fit, a prior or a study.}

\item{y}{A figure's name, from \code{names(sb_figures(x))} (default: the first).}

\item{...}{Not used.}

\item{item}{Items of a test to show alone. The figures are then \code{"category_curves"}, \code{"item_information"} and
\code{"check_items"}.}
}
\value{
\code{plot()} gives a ggplot. \code{sb_figures()} gives a named list in which each figure has a \code{title}, a \code{caption},
its \code{data}, and \code{layers} that name the columns to draw.
}
\description{
Every figure of a report, as a ggplot2 object or as data.
}
\examples{
prior <- sb_elicit(50, clusters = 5)
names(sb_figures(prior))
if (requireNamespace("ggplot2")) plot(prior, "clusters")
}
