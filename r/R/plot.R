sb_figures <- function(x) part(with_page(x), "figures")

plot.sb_result <- function(x, y = 1, ..., item = NULL) {
  chkDots(...)
  if (!requireNamespace("ggplot2", quietly = TRUE)) refuse("plot() needs the ggplot2 package", is_invalid = FALSE)
  if (!is.null(item)) x <- new_result(run_on_fit("report", list(fit = x, item = item), wants_page = TRUE))
  figures <- sb_figures(x)
  if (length(y) != 1 || !y %in% c(names(figures), seq_along(figures))) {
    refuse("there is no figure named ", toString(y), "; the figures are: ", toString(names(figures)))
  }
  draw_figure(figures[[y]])
}

utils::globalVariables(c("x", "y", "x2", "y2", "group", "series"))

MILLIMETRES_PER_PIXEL <- 0.35

# Layers with the same label and colour share an entry in the legend.
series_of <- function(layer) paste(layer$colour, layer$label)

layer_rows <- function(layer, figure) {
  data <- figure$data
  rows <- list2DF(lapply(layer[c("x", "y", "x2", "y2")], function(column) data[[column]]))
  is_drawn <- stats::complete.cases(rows)
  rows$group <- if (is.null(layer$group)) rep(1, nrow(rows)) else data[[layer$group]]
  rows$series <- rep(series_of(layer), nrow(rows))
  if (!is.null(figure$panel)) rows$panel <- factor(data[[figure$panel]], unique(data[[figure$panel]]))
  rows[is_drawn, ]
}

draw_layer <- function(layer, figure) {
  aes <- ggplot2::aes
  rows <- layer_rows(layer, figure)
  if (nrow(rows) == 0) return(NULL)
  size <- layer$size * MILLIMETRES_PER_PIXEL
  dashes <- if (layer$dashed) "dashed" else "solid"
  with_geom <- function(geom, mapping, ...) {
    geom(mapping, rows, alpha = layer$opacity, show.legend = if (is.null(layer$label)) FALSE else NA, ...)
  }
  half <- layer$size / 2
  switch(layer$mark,
    line = with_geom(ggplot2::geom_path, aes(x, y, group = group, colour = series), linewidth = size, linetype = dashes),
    band = with_geom(ggplot2::geom_ribbon, aes(x, ymin = y, ymax = y2, group = group, fill = series)),
    points = with_geom(ggplot2::geom_point, aes(x, y, colour = series), size = size, stroke = 0),
    bars = with_geom(ggplot2::geom_rect, aes(xmin = x - half, xmax = x + half, ymin = 0, ymax = y, fill = series)),
    intervals = with_geom(
      ggplot2::geom_segment, aes(x, y, xend = x2, yend = y2, colour = series), linewidth = size, linetype = dashes
    )
  )
}

# The columns of text beside a forest plot, as the labels of a second axis.
text_axis <- function(axis) {
  if (length(axis$columns) == 0) return(ggplot2::waiver())
  cells <- lapply(axis$columns, function(column) unlist(column$cells))
  headings <- vapply(axis$columns, function(column) column$heading, "")
  ggplot2::dup_axis(name = paste(headings, collapse = "; "), labels = do.call(paste, c(cells, sep = "   ")))
}

axis_scale <- function(axis, linear, logarithmic) {
  if (axis$log) return(logarithmic())
  if (length(axis$names) > 0) {
    return(linear(breaks = seq_along(axis$names), labels = axis$names, minor_breaks = NULL, sec.axis = text_axis(axis)))
  }
  if (axis$whole) linear(breaks = function(range) unique(round(pretty(range))))
}

# One scale for the strokes and one for the areas, each of the layers that use it.
colour_scale <- function(layers, scale) {
  layers <- layers[!duplicated(vapply(layers, series_of, ""))]
  if (length(layers) == 0) return(NULL)
  series <- vapply(layers, series_of, "")
  labels <- lapply(layers, function(layer) layer$label)
  colours <- stats::setNames(vapply(layers, function(layer) layer$colour, ""), series)
  scale(name = NULL, values = colours, breaks = series[lengths(labels) > 0], labels = as.character(unlist(labels)))
}

draw_figure <- function(figure) {
  is_area <- vapply(figure$layers, function(layer) layer$mark %in% c("band", "bars"), NA)
  scales <- c("fixed", "free_x", "free_y", "free")[1 + figure$x$free + 2 * figure$y$free]
  ggplot2::ggplot() + list(
    if (length(figure$x$rules) > 0) ggplot2::geom_vline(xintercept = figure$x$rules, colour = "grey60"),
    if (length(figure$y$rules) > 0) ggplot2::geom_hline(yintercept = figure$y$rules, colour = "grey60"),
    lapply(figure$layers, draw_layer, figure),
    axis_scale(figure$x, ggplot2::scale_x_continuous, ggplot2::scale_x_log10),
    axis_scale(figure$y, ggplot2::scale_y_continuous, ggplot2::scale_y_log10),
    colour_scale(figure$layers[!is_area], ggplot2::scale_colour_manual),
    colour_scale(figure$layers[is_area], ggplot2::scale_fill_manual),
    if (!is.null(figure$panel)) ggplot2::facet_wrap("panel", scales = scales),
    ggplot2::labs(title = figure$title, x = figure$x$label, y = figure$y$label),
    ggplot2::theme_minimal()
  )
}
