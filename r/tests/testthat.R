library(testthat)
library(linkcast)

test_check("linkcast")
