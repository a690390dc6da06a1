schools <- example("eight_schools.csv")
effects <- function(...) draws(..., with = sb_effects)
short <- function(fit) unname(as.matrix(suppressWarnings(fit)$draws))

test_that("columns are bare names, positions, expressions, vectors or formulas", {
  expected <- effects(schools)
  odd <- stats::setNames(schools, c("a", "b", "c"))
  yi <- odd$b
  vi <- odd$c^2
  expect_identical(effects(odd, estimate = b, se = c), expected)
  expect_identical(effects(odd, estimate = 2, se = 3), expected)
  expect_identical(effects(odd, estimate = ~b, vi = c^2), expected)
  expect_identical(effects(odd, "b", "c"), expected)
  expect_identical(effects(yi, vi = vi), expected)
  expect_identical(effects(yi ~ 1, vi = vi), expected)
  expect_identical(effects(b ~ 1, odd, se = odd$c), expected)
  expect_identical(short(sb_effects(b ~ 1, se = c, data = odd, seed = 3, chains = 1, draws = 10)), expected)
  expect_identical(short(sb_effects(estimate = yi, vi = vi, seed = 3, chains = 1, draws = 10)), expected)
  expect_identical(effects(system.file("extdata", "eight_schools.csv", package = "stickbreak"), se = se), expected)
  expect_identical(effects(c(3, 9, 14), trials = c(20, 30, 25)), effects(list(xi = c(3, 9, 14), ni = c(20, 30, 25))))
  expect_identical(draws(~b, odd, with = sb_density), draws(yi, with = sb_density))
  # A variable that holds a name goes before a column.
  b <- "c"
  expect_identical(draws(odd, column = b, with = sb_density), draws(odd$c, with = sb_density))
})

test_that("items are ranges, positions or formulas", {
  expected <- draws(answers[1:5])
  expect_identical(draws(answers, items = q01:q04), expected)
  expect_identical(draws(answers, items = 2:5), expected)
  expect_identical(draws(answers, exclude = c(q05, q06:q08)), expected)
  expect_identical(draws(scored, items = -(5:8)), expected)
  expect_identical(draws(~ q01 + q02 + q03 + q04, answers), expected)
  expect_identical(draws(`rownames<-`(scored, answers$id), reverse = 2), draws(answers, reverse = q02))
  long <- data.frame(id = answers$id, item = rep(1:8, each = 150), resp = c(scored))
  expect_identical(draws(long, items = 1:4), expected)
})

test_that("a formula reaches Rust as text, with the variables that it needs", {
  fit <- function(data, formula = NULL, ..., covariates = NULL) arguments("test")
  local_mocked_bindings(ROLES = list(test = list(formula = c("formula", "covariates"))))
  outside <- 1:8
  found <- fit(schools, covariates = ~ log(se) * outside + `odd name`)
  expect_identical(found$covariates, "log(se) * outside + `odd name`")
  expect_identical(found$data$outside, outside)
  expect_identical(fit(estimate ~ se + (1 | school), schools)$formula, "estimate ~ se + (1 | school)")
  expect_identical(fit(schools, covariates = "a + b")$covariates, "a + b")
  expect_identical(attr(as_column(factor(1:2, 2:1)), "factor_levels"), c("2", "1"))
})

test_that("what could be misread is refused", {
  yi <- schools$estimate
  vi <- schools$se^2
  expect_error(sb_effects(yi, vi), "se = or as vi =")
  expect_error(sb_effects(yi, vi, data = data.frame(yi, vi)), "se = or as vi =")
  expect_error(sb_effects(yi, vi = 1), "it has 1 values, and the data have 8 rows")
  expect_error(sb_effects(schools, se = 9), "positions run from 1 to 3")
  expect_error(sb_effects(schools, se = sei), "names sei")
  expect_error(sb_irt(stats::lm(yi ~ 1)), "not lm")
})

test_that("identifiers come back in their own type", {
  numbers <- 1150:1001
  for (id in list(numbers, numbers + 0.5, as.character(numbers), factor(numbers), as.Date("2020-01-01") + numbers)) {
    answers$id <- id
    fit <- quick(answers)
    expect_identical(fit$units$id, id)
    expect_identical(suppressWarnings(sb_summary(fit, cut = 1))$units$id, id)
    expect_identical(suppressWarnings(predict(fit, answers[3:2, ]))$id, id[3:2])
  }
})

test_that("several columns make one identifier", {
  pupils <- data.frame(school = rep(c("a", "b"), 75), seat = rep(1:75, each = 2), scored)
  expect_identical(quick(pupils, id = c(school, seat))$units$id[1:3], c("a/1", "b/1", "a/2"))
  expect_identical(quick(pupils, id = c("school", "seat"))$units$id[1:3], c("a/1", "b/1", "a/2"))
})

test_that("integer64 is read whether or not bit64 is loaded", {
  # 2^60 + 1, 2^60 + 2, and so on.
  bits <- as.raw(rbind(1:8, 0, 0, 0, 0, 0, 0, 16))
  schools$school <- structure(readBin(bits, "double", 8, endian = "little"), class = "integer64")
  ids <- quick(schools, with = sb_effects)$units$id
  expect_identical(as.character(ids), paste0("11529215046068469", 77:84))
})

test_that("escalc's labels are used only while they match the rows", {
  skip_if_not_installed("metafor")
  skip_if_not_installed("metadat")
  skip_if_not_installed("dplyr")
  made <- function(slab) {
    metafor::escalc("RR", ai = tpos, bi = tneg, ci = cpos, di = cneg, data = metadat::dat.bcg, slab = slab)
  }
  for (slab in list(LETTERS[1:13], paste(metadat::dat.bcg$author, metadat::dat.bcg$year, sep = ", "))) {
    trials <- made(slab)
    expect_identical(quick(trials, with = sb_effects)$units$id, slab)
    expect_identical(quick(trials[order(trials$ablat), ], with = sb_effects)$units$id, slab[order(trials$ablat)])
    sorted <- dplyr::arrange(trials, ablat)
    expect_identical(attr(sorted$yi, "slab"), slab)
    expect_identical(quick(sorted, with = sb_effects)$units$id, sorted$trial)
    expect_warning(sb_effects(sorted, seed = 1), "labels from escalc")
    expect_identical(quick(metafor::rma(yi, vi, data = sorted), with = sb_effects)$units$id, 1:13)
  }
  model <- metafor::rma(yi, vi, data = trials, subset = ablat > 20)
  expect_identical(effects(model), effects(trials[trials$ablat > 20, ]))
  expect_identical(quick(model, with = sb_effects)$units$id, slab[trials$ablat > 20])
  expect_error(sb_effects(metafor::rma.mv(yi, vi, random = ~ 1 | trial, data = trials)), "rma.mv")
})

test_that("a hint is code that mends the call, and a wrong type is explained", {
  ratings <- example("ratings_simulated.csv")[1:100, 1:4]
  said <- tryCatch(sb_irt(ratings), error = conditionMessage)
  hint <- regmatches(said, regexec('add (\\w+ = "\\w+")', said))[[1]][2]
  expect_identical(eval(str2lang(sprintf("draws(ratings, %s)", hint))), draws(ratings, model = "pcm"))
  expect_error(sb_irt(answers, draws = 1:2), "draws = is wrong: it takes a whole number, 0 or more, not a list of 2")
})
