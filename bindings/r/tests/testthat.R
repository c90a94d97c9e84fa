library(testthat)
library(truelabel)

test_check("truelabel")
