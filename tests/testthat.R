library(testthat)
library(cvmoments)

test_check("cvmoments")
