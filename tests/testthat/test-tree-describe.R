test_that("a tree prints as rules", {
  tree <- id3(Species ~ ., iris, max_depth = 2)
  expect_equal(capture.output(shown <- withVisible(print(tree))), c(
    "ID3 tree for Species (criterion = \"gain\", max_depth = 2)",
    "3 leaves, depth 2; 144 of 150 training rows right",
    "",
    "Petal.Length <= 2.45: setosa (50 rows)",
    "Petal.Length > 2.45",
    "| Petal.Width <= 1.75: versicolor (54 rows, 5 wrong)",
    "| Petal.Width > 1.75: virginica (46 rows, 1 wrong)"
  ))
  expect_identical(shown, list(value = tree, visible = FALSE))
})

test_that("a network prints as rules", {
  expect_equal(capture.output(ifn(Species ~ ., iris))[1:5], c(
    "Info-fuzzy network for Species (alpha = 0.001)",
    "1 layer, 4 terminal nodes; 143 of 150 training rows right",
    "",
    "Petal.Length < 3: setosa (50 rows)",
    "Petal.Length in [3, 4.8): versicolor (45 rows, 1 wrong)"
  ))
  expect_output(print(ifn(Species ~ 1, iris)), "All rows: setosa")
})

test_that("print() counts the rules that it leaves out", {
  lines <- capture.output(print(id3(Species ~ ., iris), max_leaves = 2))
  expect_equal(lines[[5]], "Petal.Length > 2.45: ... 8 leaves (100 rows)")
  expect_match(lines[[7]], "max_leaves = Inf")
})

test_that("summary() agrees with the model's predictions", {
  network <- ifn(Species ~ ., iris)
  result <- summary(network)
  expect_equal(
    result$confusion,
    table(predicted = predict(network, iris), actual = iris$Species)
  )
  expect_equal(result$error, 7 / 150)
  expect_equal(result$entropy, log2(3))
  expect_equal(summary(id3(Species ~ ., iris))$information, log2(3))
  expect_output(print(result), "gains 1.418 of the class's 1.585 bits")
  expect_output(print(summary(id3(Species ~ 1, iris))), "gains 0.000")
})

test_that("layers and weights both sum to the mutual information", {
  withr::local_seed(2)
  data <- tie_prone_frame(300)
  network <- ifn(y ~ ., data, alpha = 0.1)
  reached <- reach_nodes(network, encode_new_data(network$blueprint, data))
  bits <- plain_gain(reached, data$y) / 300 / log(2)
  layers <- tidy(network)
  expect_gt(nrow(layers), 1)
  expect_equal(sum(layers$information), bits)
  expect_equal(layers$cumulative[[nrow(layers)]], bits)
  expect_equal(sum(tidy(network, "weights")$weight), bits)
})

test_that("weights match a hand calculation", {
  weights <- tidy(ifn(Species ~ ., iris), "weights")
  expect_named(weights, c("node", "layer", "class", "n", "weight"))
  second <- weights[weights$node == 3, ]
  expect_equal(second$n, c(0, 44, 1))
  expect_equal(
    second$weight,
    c(0, 44 / 150 * log2(44 / 45 * 3), 1 / 150 * log2(1 / 45 * 3))
  )
})

test_that("a network with no layers has an empty table of them", {
  layers <- tidy(ifn(Species ~ 1, iris))
  expect_equal(nrow(layers), 0)
  expect_named(
    layers, c("layer", "attribute", "nodes", "information", "cumulative")
  )
})

test_that("bad arguments are refused by name", {
  network <- ifn(Species ~ ., iris)
  refused <- "cvmoments_error_argument"
  expect_error(tidy(network, "edges"), "what", class = refused)
  expect_error(tidy(id3(Species ~ ., iris), "layers"), "nodes", class = refused)
  expect_error(tidy(network, type = "nodes"), "type", class = refused)
  expect_error(summary(network, digits = 2), "digits", class = refused)
  expect_error(print(network, max_leaves = 0), "max_leaves", class = refused)
})
