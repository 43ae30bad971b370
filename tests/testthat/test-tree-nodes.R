test_that("tidy() of a tree has a row a node, each before its descendants", {
  entropy <- function(...) -sum(c(...) / sum(...) * log2(c(...) / sum(...)))
  second_gain <- 1 - 0.54 * entropy(49, 5) - 0.46 * entropy(1, 45)
  expect_equal(
    tidy(id3(Species ~ ., iris, max_depth = 2)),
    data.frame(
      node = 1:5, parent = c(NA, 1, 1, 3, 3), depth = c(0, 1, 1, 2, 2),
      branch = c(NA, "<= 2.45", "> 2.45", "<= 1.75", "> 1.75"),
      attribute = c("Petal.Length", NA, "Petal.Width", NA, NA),
      gain = c(log2(3) - 2 / 3, NA, second_gain, NA, NA),
      class = iris$Species[c(1, 1, 51, 51, 101)],
      n = c(150, 50, 100, 54, 46), errors = c(100, 0, 50, 5, 1)
    )
  )
})

test_that("a subtree is listed whole before its next sibling", {
  place <- place_nodes(c(NA, 1L, 1L, 2L, 2L, 3L, 3L, 4L, 4L))
  expect_equal(place$position, c(1, 2, 7, 3, 6, 8, 9, 4, 5))
  expect_equal(place$depth, c(0, 1, 1, 2, 2, 2, 2, 3, 3))
})
