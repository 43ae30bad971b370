# The classes named for many copies of the last row, by a fit to the others.
tied_classes <- function(data, learner) {
  rows <- c(seq_len(nrow(data)), rep(nrow(data), 40))
  sort(unique(as.character(held_out(data[rows, ], learner, rows == max(rows)))))
}

test_that("a column that is constant but for rounding changes nothing", {
  plain <- data.frame(iris[1:4], class = iris$Species)
  total <- Reduce(`+`, iris[1:4] / rowSums(iris[1:4]))
  expect_gt(length(unique(total)), 1)
  test <- seq_len(150) %% 3 == 0
  for (learner in list(learner_knn(), learner_naive_bayes())) {
    expected <- held_out(plain, learner, test)
    for (extra in list(total, -1e20 * total, replace(total, 150, 2))) {
      expect_identical(held_out(cbind(plain, extra), learner, test), expected)
    }
  }
})

test_that("a huge offset neither makes ties nor breaks them", {
  start <- as.POSIXct("2024-05-01", tz = "UTC")
  scales <- list(
    identity, function(x) 1e15 + x, function(x) x - 2^52,
    function(x) 1e12 + x / 10, function(x) start + x / 1000,
    function(x) start + 1 / 3 + x / 1000
  )
  for (scale in scales) {
    for (first in 0:2) {
      frame <- function(x, class) {
        data.frame(x = scale(first + x), class = c(class, "a"))
      }
      between <- frame(c(0, 2, 9, 1), c("a", "b", "c"))
      expect_identical(tied_classes(between, learner_knn(1)), c("a", "b"))
      nearer <- frame(c(0, 3, 9, 2), c("a", "b", "c"))
      expect_identical(tied_classes(nearer, learner_knn(1)), "b")
      mirrored <- frame(c(0, 1, 5, 6, 3), c("a", "a", "b", "b"))
      expect_identical(
        tied_classes(mirrored, learner_naive_bayes()), c("a", "b")
      )
    }
  }
})

test_that("a coarsely rounded column does not hide the others", {
  for (step in c(1, 0.1, 1 / 3)) {
    data <- data.frame(
      coarse = 1e14 + step * c(0, 0, 0, 5, 0), x = c(0, 0.5, 0.503, 1, 0.501),
      class = c("a", "b", "c", "a", "a")
    )
    expect_identical(tied_classes(data, learner_knn(1)), "b")
  }
})

test_that("a wild value in the new row does not hide the other columns", {
  data <- data.frame(
    wild = c(0, 1, 1, 1e20), x = c(0, 0, 1, 0.9), class = c("a", "b", "c", "a")
  )
  expect_identical(tied_classes(data, learner_knn(1)), "c")

  data <- data.frame(
    wild = c(1, 2, NA, NA, 1e12), x = c(0, 1, 5, 6, 5),
    class = c("a", "a", "b", "b", "a")
  )
  expect_identical(tied_classes(data, learner_naive_bayes()), "b")
})

test_that("a variance made of rounding is replaced as a zero one is", {
  # With the overall variance of 1.35, a scores 2 * 0.338 and b 3 * 0.130.
  data <- data.frame(
    x = c(0.3, 0.1 + 0.2, 1, 2, 3, 0.5), class = c("a", "a", "b", "b", "b", "a")
  )
  expect_identical(tied_classes(data, learner_naive_bayes()), "a")
})
