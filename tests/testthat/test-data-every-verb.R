# The rules of ?input_data, through every function that takes a formula and
# data. Each reader returns plain values that depend on all it has read.
readers <- local({
  learners <- all_learners()
  tree <- learner_id3()
  curve <- function(population) {
    learning_curve(population, learners, 3, reps = 5, seed = 1)$mean_ge
  }
  plasmode <- function(formula, data) {
    pop_plasmode(formula, data, rep(0.3, nrow(data)))
  }
  fitted <- function(fit) {
    function(formula, data) {
      counts <- fit(formula, data)$nodes$counts
      counts[order(rowSums(counts)), ]
    }
  }
  list(
    pop_data = function(...) curve(pop_data(...)),
    pop_plasmode = function(...) curve(plasmode(...)),
    cv_error = function(...) cv_error(..., learners, 3, seed = 1)$error,
    cv_estimate = function(...) {
      cv_estimate(..., tree, est_cv(3), metric = "brier", seed = 1)$estimate
    },
    cv_interval = function(...) cv_interval(..., tree, "wald", seed = 1)$upper,
    cv_compare = function(...) {
      cv_compare(..., tree, learner_knn(), splits = 3, seed = 1)$upper
    },
    id3 = fitted(id3),
    ifn = fitted(function(...) ifn(..., alpha = 0.2))
  )
})

study <- withr::with_seed(1, {
  size <- sample(6, 40, TRUE) + 0
  data.frame(
    size,
    kind = factor(sample(c("p", "q"), 40, TRUE)),
    y = factor(ifelse(size + rnorm(40) > 3.5, "b", "a"))
  )
})

for (name in names(readers)) {
  read <- readers[[name]]
  expected <- read(y ~ ., study)
  same <- function(data, formula = y ~ .) {
    testthat::expect_identical(read(formula, data), expected)
  }

  test_that(paste(name, "reads any container as a data frame"), {
    skip_if_not_installed("tibble")
    skip_if_not_installed("data.table")
    skip_if_not_installed("dplyr")
    same(tibble::as_tibble(study))
    same(data.table::as.data.table(study))
    same(dplyr::group_by(study, kind))
  })

  test_that(paste(name, "reads every type of column"), {
    same(transform(study, kind = as.character(kind)))
    same(transform(study, kind = kind == "q"))
    same(transform(study, kind = c("a b", "\u6728")[kind]))
    same(setNames(study, c("a size", "\u00e9t\u00e9 {x}", "y")))
    same(transform(study, size = as.integer(size)))
    same(transform(study, size = ordered(size)))
    same(transform(study, size = .Date(size)))
    same(transform(study, size = .POSIXct(1024 * size)))
    same(transform(study, y = as.character(y)))
    same(transform(study, y = y == "b"))
    same(transform(study, y = 5 * as.integer(y)))
  })

  test_that(paste(name, "follows the formula"), {
    same(cbind(id = paste("row", 1:40), study), y ~ . - id)
    same(transform(study, size = 2^size), y ~ log2(size) + kind)
    expect_identical(read(y ~ 1, study), read(y ~ ., study["y"]))
  })

  test_that(paste(name, "keeps rows with gaps, but none without a class"), {
    gaps <- cbind(study, empty = NA, constant = 1)
    gaps$size[1:9] <- NA
    expect_false(anyNA(expect_silent(read(y ~ ., gaps))))
    blanks <- data.frame(size = c(1, NA), kind = c("p", NA), y = c(" ", NA))
    expect_message(
      same(rbind(transform(study, y = as.character(y)), blanks)), "2 rows",
      class = "cvmoments_message_dropped"
    )
  })

  test_that(paste(name, "reads suspicious columns as meant, or refuses them"), {
    pad <- function(x) paste0(x, c("", " ", ""))
    same(transform(study, kind = pad(kind), y = pad(y)))
    refuses <- function(odd, remedy) {
      expect_data_error(read(y ~ ., cbind(study, odd)), paste0("odd.*", remedy))
    }
    refuses(paste0(study$size, ",5"), "dec")
    refuses(replace(as.character(study$size), 1, "?"), "na.strings")
    refuses(c("yes", "Yes", "no", "no "), "tolower")
    expect_data_warning(
      read(y ~ ., cbind(study, odd = paste("patient", 1:40))), "odd",
      "identifier"
    )
  })

  test_that(paste(name, "refuses bad data"), {
    expect_data_error(read(y ~ ., study[0, ]), "data")
    expect_data_error(read(y ~ ., transform(study, y = "a")), "`y`")
    expect_data_error(read(y ~ ., transform(study, y = size / 7)), "`y`")
    expect_data_error(read(y ~ sise, study), "sise")
    for (column in list(as.list(1:40), matrix(1:80, 40))) {
      study$odd <- column
      expect_data_error(read(y ~ ., study), "odd")
    }
    expect_error(read("y ~ .", study), "formula", class = "cvmoments_error")
  })
}

test_that("what a generator returns is read as other data are", {
  draw <- function(messy) {
    function(n) {
      g <- sample(c("a", "b"), n, TRUE)
      stay <- as.difftime(as.double(sample(3, n, TRUE)), units = "hours")
      y <- ifelse(runif(n) < ifelse(g == "a", 0.2, 0.8), "yes", "no")
      rows <- data.frame(id = paste0("p", seq_len(n)), g, h = g, stay, y)
      rows <- rows[rep(seq_len(n), 2), ]
      if (messy) {
        text <- c("id", "g", "h", "y")
        rows[seq_len(n), text] <- lapply(rows[seq_len(n), text], paste, "")
        units(rows$stay) <- if (n < 100) "mins" else "hours"
      }
      rows
    }
  }
  formulas <- c(y ~ g + stay, y == "yes" ~ I(h == "a") + as.numeric(stay))
  for (formula in formulas) {
    drawn <- lapply(c(TRUE, FALSE), function(messy) {
      sample_rows(pop_generator(formula, draw(messy), "id"), 20, seed = 1)
    })
    expect_equal(drawn[[1]], drawn[[2]])
  }
  typed <- function(n) data.frame(y = runif(n), x = c("?", runif(n - 1)))
  expect_data_error(pop_generator(y ~ x, typed), "`x`.*na.strings")
})

test_that("a generator's labelled codes are a factor", {
  skip_if_not_installed("haven")
  generate <- function(n) {
    code <- sample(2, n, TRUE)
    data.frame(
      x = haven::labelled(code, c(north = 1, south = 2)),
      y = haven::labelled(code, c(well = 1, ill = 2))
    )
  }
  rows <- sample_rows(pop_generator(y ~ x, generate), 20, seed = 1)
  expect_identical(levels(rows$x), c("north", "south"))
  expect_identical(rows$x == "south", rows$y == "ill")
})

test_that("learners written in R and refitted models get the labels as read", {
  clean <- transform(study, kind = as.character(kind))
  messy <- transform(clean, kind = paste0(kind, c("", " ")))
  by_kind <- learner_custom(
    function(x, y) NULL, function(model, x) ifelse(x$kind == "p", "a", "b")
  )
  refitted <- learner_model(glm(y ~ factor(kind), binomial, clean))
  error <- function(formula, data) {
    cv_error(formula, data, list(by_kind, refitted), 3, seed = 1)$error
  }
  expect_identical(error(y ~ ., messy), error(y ~ ., clean))
})
