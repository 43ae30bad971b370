expect_benchmark <- function(data, rows, numeric, nominal, classes) {
  predictors <- data[-length(data)]
  is_nominal <- function(x) identical(class(x), "factor")
  testthat::expect_identical(class(data), "data.frame")
  testthat::expect_identical(names(data)[[length(data)]], "class")
  testthat::expect_identical(rownames(data), as.character(seq_len(rows)))
  testthat::expect_length(predictors, numeric + nominal)
  testthat::expect_length(Filter(is.double, predictors), numeric)
  testthat::expect_length(Filter(is_nominal, predictors), nominal)
  testthat::expect_identical(nlevels(data$class), as.integer(classes))
  testthat::expect_silent(pop_data(class ~ ., data))
}

test_that("the sets from mlbench have the sizes of the paper's table", {
  skip_if_not_installed("mlbench")
  expect_benchmark(benchmark_data("breast"), 699, 10, 0, 2)
  expect_benchmark(benchmark_data("soybean"), 683, 0, 35, 19)
  expect_benchmark(benchmark_data("vehicle"), 846, 18, 0, 4)
})

test_that("Breast holds the published numbers, not the codes of levels", {
  skip_if_not_installed("mlbench")
  breast <- benchmark_data("breast")
  expect_equal(
    unlist(breast[2, 1:10], use.names = FALSE),
    c(1002945, 5, 4, 4, 5, 7, 10, 3, 2, 1)
  )
  expect_setequal(breast$Mitoses, c(1:8, 10))
  expect_identical(sum(is.na(breast)), 16L)
  expect_equal(c(table(breast$class)), c(benign = 458, malignant = 241))
})

test_that("Mushroom has the published classes and gaps", {
  skip_if_not_installed("cba")
  mushroom <- benchmark_data("mushroom")
  expect_benchmark(mushroom, 8124, 0, 22, 2)
  expect_equal(c(table(mushroom$class)), c(edible = 4208, poisonous = 3916))
  expect_identical(sum(is.na(mushroom)), 2480L)
})

test_that("Chess is read from a folder", {
  chess <- benchmark_data("chess", dirname(shared_data("kr-vs-kp.data")))
  expect_benchmark(chess, 3196, 0, 36, 2)
  expect_equal(c(table(chess$class)), c(nowin = 1527, won = 1669))
  expect_identical(levels(chess$katri), c("b", "n", "w"))
})

test_that("Hypothyroid has the rows of MLC++'s training and test sets", {
  split <- readRDS(shared_data("hypothyroid-split.rds"))
  data <- benchmark_data("hypothyroid")
  expect_benchmark(data, 3163, 7, 18, 2)
  theirs <- do.call(rbind, split)
  expect_named(data, names(theirs))
  expect_identical(sort(do.call(paste, data)), sort(do.call(paste, theirs)))
})

test_that("Rand and Perfect share attributes, and Perfect follows its rule", {
  rand <- benchmark_data("rand")
  perfect <- benchmark_data("perfect")
  expect_benchmark(rand, 3000, 0, 20, 2)
  expect_benchmark(perfect, 3000, 0, 20, 2)
  expect_identical(rand[1:20], perfect[1:20])
  pattern <- paste0(perfect$x1, perfect$x2, perfect$x3)
  expect_identical(perfect$class == "1", pattern %in% c("101", "110", "111"))
})

test_that("the columns of Rand are fair and unrelated", {
  bits <- benchmark_data("rand") == "1"
  expect_lt(max(abs(colMeans(bits) - 0.5)), 4 * 0.5 / sqrt(3000))
  correlation <- cor(bits)
  expect_lt(max(abs(correlation[upper.tri(correlation)])), 4 / sqrt(3000))
})

test_that("the generated bits are those of exact integer arithmetic", {
  ones <- colSums(benchmark_data("rand") == "1")
  expect_equal(unname(ones[c(1, 2, 20, 21)]), c(1504, 1547, 1506, 1468))
})

test_that("generated data neither use nor change the random state", {
  withr::local_seed(1)
  before <- .Random.seed
  first <- benchmark_data("rand")
  expect_identical(.Random.seed, before)
  rm(".Random.seed", envir = globalenv())
  expect_identical(benchmark_data("rand"), first)
  expect_false(exists(".Random.seed", globalenv()))
})

test_that("bad arguments are named", {
  bad <- "cvmoments_error_argument"
  expect_error(benchmark_data(), "`name`.*\"vehicle\"", class = bad)
  expect_error(benchmark_data("iris"), "`name`.*\"vehicle\"", class = bad)
  expect_error(benchmark_data("rand", dir = NA), "`dir`", class = bad)
  expect_error(benchmark_data("rand", download = 1), "`download`", class = bad)
})

test_that("an absent package is named", {
  expect_error(
    packaged_data("Data", "absent.package", "class", NULL),
    "install.packages",
    class = "cvmoments_error_package"
  )
})
