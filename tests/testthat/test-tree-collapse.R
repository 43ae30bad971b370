test_that("collapsing keeps its limits, and accounts for every row and leaf", {
  withr::local_seed(1)
  for (i in 1:8) {
    nodes <- tidy(id3(y ~ ., tie_prone_frame(200)))
    leaves <- sum(is.na(nodes$attribute))
    for (most in c(1, 2, 7, 20, Inf)) {
      collapsed <- collapse_nodes(nodes, most)$nodes
      tips <- collapsed[collapsed$tip, ]
      expect_equal(nrow(tips), min(most, leaves))
      expect_equal(sum(tips$n), 200)
      expect_equal(sum(pmax(tips$hidden, 1)), leaves)
      expect_equal(collapsed$tip, !collapsed$node %in% collapsed$parent)
    }
    expect_lte(max(collapse_nodes(nodes, Inf, 2)$nodes$depth), 2)
  }
})

test_that("the smallest siblings are merged", {
  x <- rep(letters[1:5], c(1, 9, 2, 8, 3))
  collapsed <- collapse_nodes(tidy(id3(y ~ x, data.frame(x, y = x))), 3)
  expect_equal(collapsed$nodes$branch, c(NA, "= b", "= d", "(3 others)"))
  expect_equal(collapsed$nodes$n, c(23, 9, 8, 6))
  expect_equal(collapsed$owner, c(1, 4, 2, 4, 3, 4))
})
