# Held-out scores of glmnet's elastic net. Arguments: a folder that cohorts_rivals.py filled, and the family.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
family <- arguments[2]
target <- as.matrix(read.table("target.tsv"))
roles <- as.matrix(read.table("roles.tsv"))  # a column a split: 0 unused, -1 test, else the inner fold
x <- matrix(readBin("matrix.f32", "double", file.size("matrix.f32") / 4, size = 4), nrow(target), byrow = TRUE)
for (split in seq_len(ncol(roles))) {
  train <- roles[, split] > 0
  y <- if (family == "cox") cbind(time = rank(target[train, 1]), status = target[train, 2]) else target[train, 1]
  start <- proc.time()[[1]]
  means <- colMeans(x[train, ], na.rm = TRUE)
  missing <- which(is.na(x), arr.ind = TRUE)
  filled <- replace(x, missing, ifelse(is.na(means), 0, means)[missing[, 2]])
  fit <- suppressWarnings(
    cv.glmnet(filled[train, ], y, family = family, alpha = 0.5, nlambda = 30, foldid = roles[train, split])
  )
  scores <- predict(fit, filled[roles[, split] < 0, ], s = "lambda.min")
  write.table(matrix(scores, nrow(scores)), sprintf("scores_%d.tsv", split), row.names = FALSE, col.names = FALSE)
  cat(proc.time()[[1]] - start, "\n")
}
