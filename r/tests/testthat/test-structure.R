set.seed(1)
studies <- data.frame(study = 101:130, dose = runif(30, 1, 9), arm = factor(c("low", "high"), c("low", "high")), vi = 0.04)
studies$yi <- 1 + 0.3 * studies$dose + rnorm(30, sd = 0.3)
effects <- function(...) quick(..., with = sb_effects)

test_that("coefficients have the methods of a regression", {
  sloped <- sb_effects(yi ~ dose + arm, studies, vi = vi, population = "normal", seed = 1)
  table <- sloped$coefficients
  expect_named(coef(sloped), c("intercept", "dose", "arm=high"))
  expect_equal(unname(confint(sloped)), cbind(table$lower, table$upper))
  expect_equal(sqrt(diag(vcov(sloped))), stats::setNames(table$sd, table$term), tolerance = 1e-3)
  expect_equal(tidy.sb_fit(sloped)$estimate[1:3], table$mean)
  # With equal variances, the weights of a meta-regression are equal.
  plain <- stats::lm(yi ~ dose + arm, studies)
  expect_lt(max(abs(coef(sloped) - coef(plain)) / table$sd), 0.5)
  expect_equal(unname(stats::cov2cor(vcov(sloped))), unname(stats::cov2cor(vcov(plain))), tolerance = 0.2)
  new <- data.frame(dose = c(2, 8), arm = "high")
  expect_equal(predict(sloped, new)$centre, unname(predict(plain, new)), tolerance = 0.02)
  expect_equal(augment.sb_fit(sloped, studies[30:1, ])$.fitted, rev(sloped$units$pm))
})

test_that("covariates may be a formula, text, outside variables or the moderators of rma()", {
  expected <- coef(effects(yi ~ dose, studies, vi = vi))
  expect_identical(coef(effects(studies, covariates = ~dose)), expected)
  expect_identical(coef(effects(studies, covariates = "dose")), expected)
  expect_identical(with(studies, coef(effects(yi ~ dose, vi = vi))), expected)
  skip_if_not_installed("metafor")
  expect_identical(coef(effects(metafor::rma(yi, vi, mods = ~dose, data = studies))), expected)
})

test_that("the rows of a unit are fitted one by one", {
  studies$paper <- rep(10:1, 3)
  nested <- effects(yi ~ dose, studies[-1], vi = vi, unit = paper)
  expect_identical(sort(nested$units$id), 1:10)
  own <- nested$units$pm[match(studies$paper, nested$units$id)]
  expect_equal(unname(fitted(nested)), own + coef(nested)[["dose"]] * (studies$dose - ave(studies$dose, studies$paper)))
  expect_equal(augment.sb_fit(nested, studies)$.pm, own)
  expect_error(augment.sb_fit(nested, studies[30:1, ]), "in their order")
})

test_that("two-arm tables take metafor's words", {
  trials <- data.frame(ai = c(4, 6, 3, 62), bi = c(119, 300, 228, 900), ci = c(11, 29, 11, 248), di = c(128, 274, 209, 800))
  odds <- effects(trials, measure = "OR", transform = exp)
  expect_identical(odds$draws, effects(trials, measure = "or", cells = c(ai, bi, ci, di))$draws)
  expected <- function(row) {
    with(trials[row, ], {
      events <- max(0, ai - di):(ai + min(bi, ci))
      stats::weighted.mean(events, stats::dhyper(events, ai + bi, ci + di, ai + ci) * exp(odds$units$pm[row] * (events - ai)))
    })
  }
  expect_equal(unname(fitted(odds)), vapply(1:4, expected, 0))
})

test_that("each group has its own items and its own density", {
  answers$form <- factor(c("b", "a"), c("b", "a"))
  biased <- quick(answers, group = form, dif = TRUE)
  shifts <- colMeans(biased$draws[sprintf("shift[%s,a]", biased$items$item)])
  logits <- outer(biased$units$pm, biased$items$difficulty, "-") - outer(answers$form == "a", unname(shifts))
  expect_equal(unname(fitted(biased)), stats::plogis(logits))
  sample <- data.frame(x = c(precip, precip + 100), side = rep(c("near", "far"), each = 70))
  two <- quick(sample, x, group = side, with = sb_density)
  heights <- predict(two, sample$x[1])
  expect_identical(heights$group, c("far", "near"))
  expect_equal(heights$density[2], fitted(two)[[1]])
  expect_lt(heights$density[1], heights$density[2])
})

test_that("a mixed model is called as in lme4, and fitted row by row", {
  visits <- data.frame(time = 1:5, patient = rep(1:20, each = 5))
  visits$y <- rnorm(20)[visits$patient] + 0.5 * visits$time + rnorm(100)
  mixed <- function(...) quick(..., with = sb_mixed)
  growth <- mixed(y ~ time + (1 | patient), visits)
  expect_identical(mixed(visits, y ~ time + (1 | patient))$draws, growth$draws)
  expect_identical(mixed("y ~ time + (1 | patient)", visits)$draws, growth$draws)
  expect_identical(growth$units$id, 1:20)
  expect_identical(rownames(confint(growth)), names(coef(growth)))
  expect_equal(unname(fitted(growth)), growth$units$pm[visits$patient] + coef(growth)[["time"]] * (visits$time - 3))
  expect_identical(nrow(predict(growth, visits[1:3, 1:2])), 3L)
  expect_identical(dim(simulate(growth, 2)), c(100L, 2L))
  visits$high <- as.integer(visits$y > 1.5)
  chances <- fitted(mixed(high ~ time + (1 | patient), visits, family = binomial))
  expect_true(all(chances > 0 & chances < 1))
  expect_error(sb_mixed(high ~ time + (1 | patient), visits, family = binomial("probit")), "logit link only")
})

test_that("a programme passes fits and tables where the command takes files", {
  first <- example("year1_simulated.csv")[1:200, ]
  items <- grep("^(MC|CR)", names(first), value = TRUE)
  calibrated <- quick(first, model = data.frame(item = items, model = ifelse(startsWith(items, "MC"), "2pl", "gpcm")))
  expect_identical(calibrated$draws, quick(first, model = "2pl:MC*,gpcm:CR*")$draws)
  linked <- quick(example("year2_simulated.csv")[1:200, ], model = "2pl:MC*,gpcm:CR*", anchor = calibrated)
  shared <- merge(linked$items, calibrated$items, by = "item")
  expect_gt(nrow(shared), 4)
  expect_equal(shared$discrimination.x, shared$discrimination.y)
  expect_equal(sb_score(calibrated$items, first[1, ])$pm, sb_score(calibrated$items, first[1:20, ])$pm[1])
  skip_if_not_installed("ggplot2")
  curves <- suppressWarnings(plot(calibrated, "category_curves", item = "CR1"))
  expect_identical(nrow(ggplot2::ggplot_build(curves)$layout$layout), 1L)
  trials <- quick(example("bcg.csv"), with = sb_effects)
  beside <- ggplot2::get_guide_data(plot(trials, "forest"), "y.sec")$.label
  expect_match(utils::tail(beside, 1), utils::tail(sb_figures(trials)$forest$y$columns[[1]]$cells, 1)[[1]], fixed = TRUE)
})
