# A file "published" on this machine, and an empty cache, for one test.
local_published <- function(env = parent.frame()) {
  root <- normalizePath(withr::local_tempdir(.local_envir = env), "/")
  withr::local_envvar(
    R_USER_CACHE_DIR = file.path(root, "cache"),
    .local_envir = env
  )
  path <- file.path(root, "small.data")
  writeLines(c("a,1.5,yes", "?,?,no"), path)
  list(
    url = paste0("file:///", sub("^/", "", path)),
    md5 = unname(tools::md5sum(path)),
    path = path,
    cache = file.path(root, "cache")
  )
}

test_that("a download is kept, and found again without one", {
  file <- local_published()
  cached <- locate_file(file, "", download = TRUE, NULL)
  expect_identical(readLines(cached), readLines(file$path))
  expect_length(list.files(file$cache, recursive = TRUE), 1)
  unlink(file$path)
  expect_identical(locate_file(file, "", download = FALSE, NULL), cached)
})

test_that("a copy in `dir` is used, and nothing is downloaded", {
  file <- local_published()
  found <- locate_file(file, dirname(file$path), download = TRUE, NULL)
  expect_identical(found, file$path)
  expect_false(dir.exists(file$cache))
})

test_that("a failed or partial download leaves nothing behind", {
  file <- local_published()
  before <- list(list.files(tempdir()), getOption("timeout"))
  failed <- "cvmoments_error_download"
  writeLines("a,1.5,yes", file$path)
  expect_error(locate_file(file, "", TRUE, NULL), "checksum", class = failed)
  unlink(file$path)
  expect_error(locate_file(file, "", TRUE, NULL), "small.data", class = failed)
  expect_false(dir.exists(file$cache))
  expect_identical(list(list.files(tempdir()), getOption("timeout")), before)
})

test_that("a damaged copy is refused, or replaced by a download", {
  file <- local_published()
  cached <- locate_file(file, "", TRUE, NULL)
  writeLines("damaged", cached)
  expect_error(
    locate_file(file, "", FALSE, NULL), "checksum",
    class = "cvmoments_error_file"
  )
  locate_file(file, "", TRUE, NULL)
  expect_identical(readLines(cached), readLines(file$path))
})

test_that("a cache that cannot be written is reported", {
  file <- local_published()
  file.create(file$cache)
  expect_error(
    locate_file(file, "", TRUE, NULL), "R_USER_CACHE_DIR",
    class = "cvmoments_error_download"
  )
})

test_that("without `download`, an absent file gets advice", {
  file <- local_published()
  absent <- "cvmoments_error_file"
  expect_error(benchmark_data("chess", ""), "download = TRUE", class = absent)
  expect_error(
    benchmark_data("hypothyroid", dirname(file$path)), "hypothyroid.data",
    class = absent
  )
})

test_that("question marks are missing, and the class goes last", {
  file <- local_published()
  expect_identical(
    read_uci(file$path, c("class", "x", "z"), numeric = "x"),
    data.frame(
      x = c(1.5, NA), z = factor(c("yes", "no")), class = factor(c("a", NA))
    )
  )
})
