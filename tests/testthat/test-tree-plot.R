drawn_text <- function(plot) {
  built <- ggplot2::ggplot_build(plot)
  scales <- built$layout$panel_params[[1]]
  c(
    unlist(lapply(built$data, `[[`, "label")),
    unlist(scales$x$get_labels()), unlist(scales$y$get_labels())
  )
}

test_that("a tree shows its tests and its leaves", {
  expect_setequal(
    drawn_text(autoplot(id3(Species ~ ., iris, max_depth = 1))),
    c(
      "Petal.Length", "<= 2.45", "> 2.45", "setosa (50 rows)",
      "versicolor (100 rows, 50 wrong)"
    )
  )
})

test_that("a network shows its layers, values, classes and weights", {
  network <- ifn(Species ~ ., iris)
  plot <- autoplot(network)
  expect_setequal(drawn_text(plot), c(
    "Petal.Length", "< 3", "[3, 4.8)", "[4.8, 5.2)", ">= 5.2", "Class",
    levels(iris$Species)
  ))
  drawn <- unlist(lapply(plot$layers, function(layer) layer$data[["weight"]]))
  expect_setequal(unname(drawn), setdiff(tidy(network, "weights")$weight, 0))
})

test_that("nodes left out are marked, and keep their weights", {
  network <- ifn(Species ~ ., iris)
  plot <- autoplot(network, max_leaves = 2)
  drawn <- unlist(lapply(plot$layers, function(layer) layer$data[["weight"]]))
  expect_equal(sum(drawn), tidy(network)$information)
  expect_match(plot$labels$caption, "left out")
  expect_null(autoplot(network)$labels$caption)
})

test_that("a parent is centred on its children", {
  tree <- tidy(id3(Species ~ ., iris, max_depth = 2))
  nodes <- lay_out_nodes(collapse_nodes(tree, Inf)$nodes)
  expect_equal(nodes$y, c(-1.75, -1, -2.5, -2, -3))
})

test_that("models of any size draw in silence", {
  withr::local_pdf(NULL)
  withr::local_seed(1)
  many <- data.frame(x = factor(rep(1:40, 30)), y = factor(1:40))
  for (fit in model_fitters) {
    expect_silent(plot(fit(Species ~ 1, iris)))
    expect_silent(plot(fit(Species ~ ., iris), max_depth = 0))
    expect_silent(plot(fit(y ~ ., tie_prone_frame(300))))
    expect_silent(drawn <- plot(fit(y ~ x, many)))
    expect_s3_class(drawn, "ggplot")
  }
})

test_that("autoplot() refuses bad arguments by name", {
  tree <- id3(Species ~ ., iris)
  refused <- "cvmoments_error_argument"
  expect_error(autoplot(tree, max_leaves = 0), "max_leaves", class = refused)
  expect_error(autoplot(tree, max_depth = -1), "max_depth", class = refused)
  expect_error(autoplot(tree, depth = 2), "depth", class = refused)
})
