by_column <- function(data, convert) list2DF(lapply(as.data.frame(data), convert))

test_that("every form of a table gives the same draws", {
  expected <- draws(scored)
  expect_identical(draws(answers), expected)
  expect_identical(draws(unname(scored) + 0), expected)
  expect_identical(draws(scored == 1), expected)
  expect_identical(draws(by_column(scored, as.character)), expected)
  expect_identical(draws(by_column(scored, function(item) factor(item, levels = 1:0))), expected)
  expect_identical(draws(data.frame(id = answers$id, item = I(scored))), expected)
  skip_if_not_installed("tibble")
  expect_identical(draws(tibble::as_tibble(answers)), expected)
})

test_that("missing answers are NA, codes or haven's declarations", {
  gaps <- seq(3, length(scored), by = 11)
  expected <- draws(replace(scored, gaps, NA))
  coded <- replace(scored, gaps, rep_len(c(9, 98), length(gaps)))
  expect_false(identical(expected, draws(scored)))
  expect_identical(draws(replace(scored == 1, gaps, NA)), expected)
  expect_identical(draws(coded, missing = c(9, 98)), expected)
  skip_if_not_installed("haven")
  declare <- function(item) haven::labelled_spss(item, c(wrong = 0, right = 1), na_values = 9, na_range = c(90, 99))
  expect_identical(draws(by_column(coded, declare)), expected)
  tagged <- replace(scored, gaps, haven::tagged_na("a"))
  expect_identical(draws(by_column(tagged, function(item) haven::labelled(item, c(right = 1)))), expected)
})

test_that("ordered factors give their order", {
  ratings <- example("ratings_simulated.csv")[1:100, 2:5]
  labels <- c("never", "seldom", "at times", "often", "always")
  worded <- by_column(ratings, function(item) ordered(item, 1:5, labels))
  expect_identical(draws(worded, model = "grm"), draws(ratings, model = "grm"))
  expect_identical(dim(coef(quick(worded, model = "grm"))), c(4L, 5L))
})

test_that("names survive in any encoding", {
  named <- scored
  dimnames(named) <- list(answers$id, c(iconv("caf\u00e9", "UTF-8", "latin1"), colnames(scored)[-1]))
  expect_identical(quick(named)$units$id, answers$id)
  expect_identical(quick(named)$items$item[1], "caf\u00e9")
})

test_that("keys and anchors come from memory", {
  key <- stats::setNames(rep(LETTERS[1:4], 2), colnames(scored))
  raw <- ifelse(scored == 1, rep(key, each = nrow(scored)), "E")
  expect_identical(draws(raw, key = unname(key)), draws(scored))
  expect_identical(draws(raw, key = rev(key)), draws(scored))
  expect_equal(quick(answers, anchor = fit$items[1:3, ])$items$difficulty[1:3], fit$items$difficulty[1:3])
})

test_that("escalc's own columns are used, whatever their names", {
  skip_if_not_installed("metafor")
  counts <- data.frame(xi = c(3, 9, 14, 6, 20), ni = c(20, 30, 25, 40, 35))
  made <- metafor::escalc("PLO", xi = xi, ni = ni, data = counts, slab = letters[1:5], var.names = c("logit", "v"))
  expect_identical(draws(made, with = sb_effects), draws(list(yi = c(made$logit), vi = made$v), with = sb_effects))
  expect_identical(quick(made, with = sb_effects)$units$id, letters[1:5])
})

test_that("errors are R's, and name R's arguments", {
  expect_error(sb_irt(scored, modle = "2pl"), "unused argument")
  expect_error(sb_irt(scored, model = "4pl"), "model = has .4pl.*rasch", class = "stickbreak_invalid")
  expect_error(sb_irt(scored, slope_prior = 0:1), 'slope_prior = needs model = "2pl"', class = "stickbreak_error")
  expect_error(sb_irt(scored, weight = TOTWGT), "as sampling_weights =", class = "stickbreak_invalid")
  expect_error(sb_irt(scored, prior = "normal"), 'population = "normal"')
  expect_error(sb_irt(scored, alpha = NA), "alpha = is wrong")
  expect_error(sb_irt(scored, alpha = sum), "expected numbers")
  for (data in list(NULL, sum, data.frame(), scored[0, ], array(0, c(2, 2, 2)), "no.csv", list(a = 1:2, b = 1:3))) {
    expect_error(sb_irt(data), class = "stickbreak_invalid")
  }
})
