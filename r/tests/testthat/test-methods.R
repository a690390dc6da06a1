test_that("intervals and moments agree with the summary", {
  rows <- fit$summary[match(rownames(confint(fit)), fit$summary$variable), ]
  expect_identical(nrow(rows), nrow(fit$items) + 2L)
  expect_equal(unname(confint(fit)), cbind(rows$q2.5, rows$q97.5))
  expect_equal(unname(diag(vcov(fit))), rows$sd^2)
  expect_equal(confint(fit, "alpha", 0.5)[, "75 %"], unname(quantile(fit$draws$alpha, 0.75)))
  expect_error(confint(fit, "beta"), "no variable beta")
  expect_identical(nobs(fit), 150L)
  expect_equal(AIC(fit), loo.sb_fit(fit)$estimates["looic", "Estimate"])
  expect_match(fit$methods, "Rasch")
})

test_that("a test is fitted answer by answer", {
  expect_equal(unname(fitted(fit)), stats::plogis(outer(fit$units$pm, fit$items$difficulty, "-")))
  expect_equal(fitted(fit) + residuals(fit), `rownames<-`(scored, answers$id))
  set.seed(1)
  replicates <- simulate(fit, 2)
  expect_identical(dimnames(replicates$sim_2), dimnames(fitted(fit)))
  expect_setequal(replicates$sim_1, 0:1)
  expect_identical(simulate(fit, 2, attr(replicates, "seed")), replicates)
})

test_that("effects and densities are fitted and predicted", {
  schools <- sb_effects(example("eight_schools.csv"), seed = 1)
  expect_identical(fitted(schools), coef(schools))
  expect_equal(unname(residuals(schools)), schools$units$estimate - schools$units$pm)
  expect_identical(dim(simulate(schools, 3)), c(8L, 3L))
  rain <- sb_density(precip, seed = 1)
  expect_equal(integrate(function(x) predict(rain, x)$density, -100, 200)$value, 1, tolerance = 0.01)
  expect_equal(predict(rain, data.frame(x = c(10, 40))), predict(rain, c(10, 40)))
  expect_equal(unname(fitted(rain)), predict(rain)$density)
})

test_that("broom's generics give data frames", {
  skip_if_not_installed("generics")
  tidied <- generics::tidy(fit)
  expect_equal(tidied$estimate, fit$summary$mean[match(tidied$term, fit$summary$variable)])
  sites <- data.frame(site = c(5, 3, 9, 7), yi = c(0.3, -0.1, NA, 0.2), vi = 0.02)
  normal <- suppressWarnings(sb_effects(sites, population = "normal", seed = 1))
  expect_identical(rbind(generics::glance(fit), generics::glance(normal))$nobs, c(150L, 3L))
  found <- generics::augment(normal, sites[4:1, ])
  expect_equal(found$.fitted + found$.resid, sites$yi[4:1])
  expect_identical(generics::augment(fit)$.pm, fit$units$pm)
})
