test_that("a number shows the digits that are known", {
  expect_identical(format_known(0.24812, 0.00063), "0.2481(6)")
  expect_identical(format_known(0.24812, 0.00097), "0.248(1)")
  expect_identical(format_known(-0.04, 0.3), "0.0(3)")
  expect_identical(format_known(0.5, 1), "0(1)")
  expect_identical(format_known(1.234e-6, 4e-8), "1.23(4)e-06")
  expect_identical(format_known(9.996e-6, 4e-8), "1.000(4)e-05")
  expect_identical(format_known(0, 2e-7), "0(2)e-07")
  expect_identical(format_known(0.25, 1e-12), "0.250000(1)")
})

test_that("an exact number shows four digits", {
  expect_identical(format_known(0.25, 0), "0.2500")
  expect_identical(format_known(0, 0), "0")
  expect_identical(format_known(0.1 + 0.2 - 0.3, 0), "0")
  expect_identical(format_known(4.549e-13, 0), "4.5e-13")
  expect_identical(format_known(NA_real_, NA), "NA")
})
