test_that("set.seed repeats a fit, and short runs warn", {
  short <- function() sb_irt(scored, draws = 10)
  set.seed(5)
  expect_warning(first <- short(), "not converged", class = "stickbreak_warning")
  expect_false(identical(suppressWarnings(short())$draws, first$draws))
  set.seed(5)
  expect_identical(suppressWarnings(short())$draws, first$draws)
})

test_that("a fit survives saveRDS, and resumes exactly", {
  file <- tempfile()
  saveRDS(fit, file)
  expect_equal(predict(readRDS(file), answers[9:1])$pm, fit$units$pm)
  longer <- suppressWarnings(sb_resume(unserialize(serialize(quick(scored), NULL)), draws = 30))
  expect_identical(longer$draws, suppressWarnings(sb_irt(scored, seed = 3, chains = 1, draws = 30))$draws)
})

test_that("the methods give the tables", {
  expect_output(print(fit), "Rasch model of 150 people")
  expect_identical(summary(fit), fit$summary)
  expect_equal(coef(fit)["q03", "difficulty"], mean(fit$draws[["difficulty[q03]"]]))
  expect_named(coef(fit, "units"), answers$id)
  expect_true("pv2" %in% names(predict(fit, plausible_values = 2)))
  expect_identical(nrow(sb_sensitivity(fit, c(1, 2))$sensitivity), 3L)
})

test_that("posterior and loo agree with us", {
  skip_if_not_installed("posterior")
  skip_if_not_installed("loo")
  alpha <- posterior::extract_variable_matrix(posterior::as_draws(fit), "alpha")
  expect_equal(posterior::rhat(alpha), fit$summary$rhat[fit$summary$variable == "alpha"])
  expect_identical(posterior::nchains(posterior::as_draws_array(fit)), 4L)
  normal <- sb_irt(answers, population = "normal", seed = 1)
  ours <- sb_compare(fit, normal)$comparison
  theirs <- loo::loo_compare(list(fit = loo::loo(fit), normal = loo::loo(normal)))
  expect_equal(unname(theirs[, "elpd_diff"]), ours$elpd_diff)
  expect_equal(unname(theirs[, "se_diff"]), ours$se_diff)
  expect_setequal(ours$run, c("fit", "normal"))
  expect_output(print(loo::loo(fit)), "150 units")
})

test_that("an elicited prior passes into a fit", {
  prior <- sb_elicit(150, clusters = 4, at_most = 0.4)
  expect_identical(quick(scored, prior = prior)$prior, prior$prior)
  expect_identical(draws(scored, prior = prior), draws(scored, clusters = 4, at_most = 0.4))
  expect_identical(sb_prior(9, alpha_prior = c(rate = 3, shape = 2))$prior$shape, 2)
})

test_that("the laws are vectorised as R's are", {
  fixed <- sb_prior(3, alpha = 2)
  # |s(3, k)| 2^k / (2 * 3 * 4)
  expect_equal(dclusters(c(a = 1, b = 2, c = 3), fixed), c(a = 4, b = 12, c = 8) / 24)
  expect_equal(pclusters(c(-Inf, 2, NA, Inf), fixed), c(0, 2 / 3, NA, 1))
  expect_identical(qclusters(numeric(), fixed), numeric())
  expect_equal(pweight(0.25, fixed, "first", lower.tail = FALSE), 0.75^2)
  gamma <- sb_prior(50, alpha_prior = c(2, 3))
  expect_equal(dalpha(1:3, gamma, log = TRUE), dgamma(1:3, 2, 3, log = TRUE))
  expect_equal(qalpha(c(0.1, 0.9), gamma), qgamma(c(0.1, 0.9), 2, 3))
  set.seed(1)
  drawn <- ralpha(2000, gamma)
  expect_gt(ks.test(drawn, pgamma, 2, 3)$p.value, 0.001)
  set.seed(1)
  expect_identical(ralpha(2000, gamma), drawn)
})

test_that("every figure draws", {
  skip_if_not_installed("ggplot2")
  ordered <- quick(example("ratings_simulated.csv")[1:100, 1:4], model = "pcm")
  schools <- quick(example("eight_schools.csv"), with = sb_effects)
  priors <- list(a = list(alpha = 1), b = list(alpha = 2))
  plan <- list(seed = 1, replications = 2, design = list(units = 40, items = 8), priors = priors)
  results <- list(fit, ordered, schools, sb_elicit(50, clusters = 5, trade_off = TRUE), sb_study(plan))
  figures <- do.call(c, lapply(results, sb_figures))
  expect_true(all(c("density", "forest", "category_curves", "trade_off") %in% names(figures)))
  for (figure in figures[!duplicated(names(figures))]) {
    expect_no_warning(built <- ggplot2::ggplot_build(draw_figure(figure)))
    expect_gt(sum(vapply(built$data, nrow, 0L)), 0)
  }
  expect_s3_class(plot(fit, "density"), "ggplot")
  expect_error(plot(fit, "wright"), "wright_map")
})

test_that("reports are written, and not over other files", {
  for (result in list(fit, sb_prior(50))) {
    page <- sb_report(result, tempfile())
    expect_match(readLines(page, warn = FALSE), "<svg", all = FALSE)
    expect_error(sb_report(result, page), "force = TRUE")
  }
})

test_that("an interrupt stops a fit, and its folder keeps the draws", {
  folder <- tempfile()
  real_tick <- tick
  # The condition that Ctrl-C raises. A real signal may be ignored in the process that R CMD check starts.
  ctrl_c <- structure(list(), class = c("interrupt", "condition"))
  local_mocked_bindings(tick = function(text) {
    if (grepl("sampling [", text, fixed = TRUE)) signalCondition(ctrl_c)
    real_tick(text)
  })
  said <- capture.output(type = "message", {
    ended <- tryCatch(sb_irt(scored, "2pl", draws = 2e4, out = folder, progress = TRUE), interrupt = class)
  })
  expect_true("interrupt" %in% ended)
  expect_match(said, "sb_resume(\"", fixed = TRUE, all = FALSE)
  expect_false(sb_load(folder)$finished)
})
