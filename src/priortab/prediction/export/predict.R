# Predict new samples. Returns a data frame with a row for each sample, or for each sample and treatment.
#
#   values         A matrix, data frame or file, with features in rows or in columns. For a model of several
#                  matrices, a list of these by name.
#   samples        A data frame or file with the covariates, and the sample IDs as row names or in a column.
#   horizon        The time for the chance of survival.
#   scale          For a model of several cohorts: "log", "counts", "linear" or "intensity", or these by matrix.
#   same_case_mix  For a model of several cohorts: TRUE if you know that the case mix is like training's.
#   accept         TRUE scores a cohort although most of its samples are unusual.
predict_samples <- function(values = NULL, samples = NULL, horizon = MODEL$baseline$horizon, scale = NULL,
                            same_case_mix = FALSE, accept = FALSE) {
  tables <- name_matrices(values)
  sheet <- if (is.character(samples)) read_text_table(samples) else samples
  ids <- if (length(tables)) colnames(tables[[1]]) else rownames(as_named_rows(sheet))
  side <- encode_covariates(sheet, ids)
  scores <- sweep(side$z %*% MODEL$covariate_weights, 2, MODEL$intercept, "+")
  coverage <- rep(if (length(tables)) 0 else 1, length(ids))
  is_scored <- rep(TRUE, length(ids))
  is_unusual <- side$is_unusual
  for (i in seq_along(tables)) {
    part <- MODEL$matrices[[i]]
    its_scale <- if (is.null(names(scale))) scale else as.list(scale)[[part$name]]
    ready <- normalise(tables[[i]][, match(ids, colnames(tables[[i]])), drop = FALSE], part, its_scale)
    z <- clip((ready$values[seq_along(part$mean), , drop = FALSE] - part$mean) / part$std)
    distance <- sqrt(colMeans(z^2, na.rm = TRUE))
    is_unusual <- is_unusual | (!is.na(distance) & (distance < part$distances[1] | distance > part$distances[2]))
    is_scored <- is_scored & !ready$is_short & (i > 1 | !ready$is_empty)
    coverage <- coverage + colSums((!is.na(z)) * part$reliance)
    scores <- scores + crossprod(replace(z, is.na(z), 0), part$weights)
  }
  is_scored <- is_scored & coverage >= MODEL$usual_coverage * MIN_COVERAGE / 2
  is_unusual <- is_unusual | !is_scored | coverage < MODEL$usual_coverage * MIN_COVERAGE
  check_cohort(ids, is_scored, is_unusual, coverage, accept)
  scores[!is_scored, ] <- NA

  row <- rep(seq_along(ids), each = max(length(MODEL$treatments), 1))
  table <- list(sample = ids[row])
  table$treatment <- rep(MODEL$treatments, length(ids))
  table <- c(table, decide(scores, row, horizon, same_case_mix))
  table <- c(table, list(coverage = unname(coverage[row]), unusual = unname(is_unusual[row])))
  shown <- if (is.null(table[["rank"]])) seq_along(row) else order(row, table[["rank"]])
  structure(lapply(table, `[`, shown), class = "data.frame", row.names = seq_along(row))
}

fail <- function(...) stop(..., call. = FALSE)
listing <- function(names) paste(c(head(names, 5), if (length(names) > 5) "and others"), collapse = ", ")
clip <- function(z) pmax(pmin(z, CLIP), -CLIP)

check_cohort <- function(ids, is_scored, is_unusual, coverage, accept) {
  covered <- sprintf("The samples have values for %.0f%% of what the model relies on.", 100 * median(coverage))
  if (!any(is_scored)) {
    fail("No sample can be scored. ", covered, " Check the features' names, and give the unfiltered table.")
  }
  if (mean(is_unusual[is_scored]) > 0.5 && !accept) {
    fail(
      "Most samples lack features, or lie far from the training samples, as on another scale or platform. ", covered,
      " Give values and covariates as in training, or add --accept (accept = TRUE)."
    )
  }
  if (any(is_unusual)) warning("Do not rely on these unusual samples: ", listing(ids[is_unusual]), call. = FALSE)
}

# Reading -------------------------------------------------------------------------------------------------------

# Read tab- or comma-separated text, keeping every cell as it is written.
read_text_table <- function(path) {
  if (!file.exists(path)) fail(path, " does not exist.")
  separator <- if (grepl("\t", readLines(path, 1, warn = FALSE), useBytes = TRUE)) "\t" else ","
  read <- function(...) {
    read.table(path, sep = separator, quote = "\"", comment.char = "", colClasses = "character",
               na.strings = character(), encoding = "UTF-8", ...)
  }
  header <- sub("^\ufeff", "", unlist(read(nrows = 1), use.names = FALSE))
  table <- read(skip = 1)
  names(table) <- c(rep("", ncol(table) - length(header)), header)  # R leaves out the heading of row names
  table
}

# Return a table as a matrix, whose row names are its first column if it has none of its own.
as_named_rows <- function(table) {
  if (is.null(table)) fail("Give the sample sheet as --samples (samples).")
  if (!is.data.frame(table) || .row_names_info(table) > 0 || is.numeric(table[[1]])) return(as.matrix(table))
  cells <- as.matrix(table[-1])
  dimnames(cells) <- list(as.character(table[[1]]), names(table)[-1])
  cells
}

as_numbers <- function(cells, place) {
  numbers <- suppressWarnings(as.numeric(cells))
  words <- cells[is.na(numbers) & !is.na(cells)]
  words <- words[!tolower(trimws(words)) %in% MISSING_NUMBER]
  if (length(words)) fail(place, " holds \"", words[1], "\", which is no number; correct it, or leave the cell empty.")
  replace(numbers, is.infinite(numbers), NA)
}

# Return the model's matrices in its order, each as features x samples.
name_matrices <- function(values) {
  wanted <- vapply(MODEL$matrices, function(part) part$name, "")
  if (!is.list(values) || is.data.frame(values)) values <- list(values)
  if (length(wanted) == 1 && length(values) == 1) names(values) <- wanted
  lapply(MODEL$matrices, function(part) {
    table <- values[[match(part$name, names(values))]]
    if (is.null(table)) fail("The model takes the matrices ", listing(wanted), "; give each, by its name.")
    cells <- as_named_rows(if (is.character(table) && !is.matrix(table)) read_text_table(table) else table)
    if (is.null(rownames(cells)) || is.null(colnames(cells))) fail(part$name, " needs row and column names.")
    found <- vapply(dimnames(cells), function(names) sum(!is.na(find_features(names, part))), 0)
    if (found[2] > found[1]) cells <- t(cells)
    ids <- trimws(colnames(cells))
    if (anyDuplicated(ids)) fail(part$name, " repeats the sample \"", ids[duplicated(ids)][1], "\"; rename one.")
    matrix(as_numbers(cells, part$name), nrow(cells), dimnames = list(rownames(cells), ids))
  })
}

# Return each name's place among the model's features, or NA. An alias counts only if the gene has no other row.
find_features <- function(names, part) {
  names <- trimws(names)
  found <- match(names, part$features)
  if (is.null(part$synonyms)) return(found)
  if (part$scale == "intensity") names <- sub(";.*", "", names)
  names <- sub("^(ENS[A-Z]*G[0-9]{11})[._].*", "\\1", names)
  synonym <- ifelse(is.na(found), match(names, part$synonyms), NA)
  is_alias <- !is.na(synonym) & synonym >= part$first_alias
  found <- ifelse(is.na(found), part$synonym_rows[as.integer(synonym)], found)
  found <- ifelse(is.na(found), match(chartr(".", "-", names), part$features), found)
  spellings <- found[!duplicated(names)]
  replace(found, is_alias & found %in% spellings[duplicated(spellings)], NA)
}

# Merge the rows of one group, skipping missing values. Returns a row for each group from 1 to `count`.
merge_rows <- function(x, group, count, rule, is_logged) {
  if (is_logged) {  # a repeat at the sample's floor had no reads, and would drag down the mean
    lowest <- suppressWarnings(apply(x, 2, min, na.rm = TRUE))
    at_floor <- !is.na(x) & sweep(x, 2, lowest, "==")
    at_floor[, lowest != 0 & colSums(at_floor) < 3] <- FALSE
    has_higher <- rowsum(0 + (!is.na(x) & !at_floor), group) > 0
    x[at_floor & has_higher[match(group, sort(unique(group))), , drop = FALSE]] <- NA
  }
  total <- rowsum(x, group, na.rm = TRUE)
  seen <- rowsum(0 + !is.na(x), group)
  merged <- switch(rule, sum = total, mean = total / seen, max = pmin(total, 1))
  merged[seen == 0] <- NA
  merged[match(seq_len(count), sort(unique(group))), , drop = FALSE]
}

# Normalising ---------------------------------------------------------------------------------------------------

# Return normalised `values` in the model's order, and which samples are empty or have too few values.
normalise <- function(x, part, scale) {
  is_cohort <- part$method == "cohort"
  scale <- if (is_cohort) cohort_scale(x, scale) else part$scale
  is_unlogged <- scale %in% c("counts", "linear", "intensity", "cell_counts")
  if (is_unlogged && any(x < 0, na.rm = TRUE)) fail(part$name, " has negative values; give it unlogged.")
  if (scale == "mutations" && !all(x %in% c(0, 1, NA))) fail(part$name, " must hold only 0 and 1.")
  if (!is.null(part$filler)) x[which(x == part$filler)] <- NA
  if (scale == "intensity") x[is.na(x)] <- 0
  is_empty <- colSums(if (is_unlogged) x > 0 else !is.na(x), na.rm = TRUE) == 0
  x[, is_empty] <- NA

  count <- length(part$features)
  group <- find_features(rownames(x), part)
  group[is.na(group)] <- count + match(rownames(x), rownames(x))[is.na(group)]
  rule <- if (is_unlogged) "sum" else part$merge_rule
  x <- merge_rows(x, group, if (is_cohort) max(group, count) else count, rule, scale == "log")
  counted <- if (part$method == "reference_genes") !is.na(part$reference) else TRUE
  is_short <- colSums(!is.na(x[counted, , drop = FALSE])) < part$min_values & !is_empty
  values <- switch(part$method,
    none = x,
    tmm = log_counts(x, tmm_sizes(x, part$reference) / part$centre / 1e6, 2),
    reference_genes = log_counts(x, colMeans(x / part$reference, na.rm = TRUE), part$log_base),
    cells = log_counts(x, colSums(x, na.rm = TRUE) / COUNTS_PER_CELL, exp(1)),
    intensity = log_intensities(x, part),
    cohort = standardise(x, !is_empty, scale)
  )
  list(values = values, is_empty = is_empty, is_short = is_short)
}

log_counts <- function(x, sizes, base) log(1 + sweep(x, 2, ifelse(sizes > 0, sizes, NA), "/"), base)

# Return each sample's library size times its TMM factor. Absent features count for their share of the reference.
tmm_sizes <- function(x, reference) {
  apply(x, 2, function(counts) {
    shared <- !is.na(counts) & !is.na(reference)
    share <- sum(reference[shared]) / sum(reference, na.rm = TRUE)
    sum(counts[shared]) / share * tmm_factor(counts[shared], reference[shared])
  })
}

# The trimmed mean of M-values (Robinson and Oshlack 2010), weighted by their inverse variances.
tmm_factor <- function(counts, reference) {
  both <- counts > 0 & reference > 0
  share <- counts[both] / sum(counts)
  reference_share <- reference[both] / sum(reference)
  ratio <- log2(share / reference_share)
  abundance <- (log2(share) + log2(reference_share)) / 2
  variance <- (1 - share) / counts[both] + (1 - reference_share) / reference[both]
  is_inside <- function(values, trim) {
    cut <- floor(length(values) * trim)
    rank(values) >= cut + 1 & rank(values) <= length(values) - cut
  }
  kept <- variance > 0 & is_inside(ratio, RATIO_TRIM) & is_inside(abundance, ABUNDANCE_TRIM)
  if (any(kept)) 2^weighted.mean(ratio[kept], 1 / variance[kept]) else 1
}

log_intensities <- function(x, fitted) {
  logs <- log2(replace(x, which(x == 0), NA))
  shift <- apply(logs - fitted$reference, 2, median, na.rm = TRUE)
  is_gap <- ifelse(is.na(x), fitted$quantified <= USUALLY, x == 0) & !is.na(shift[col(x)])
  ifelse(is_gap, fitted$fill, sweep(logs, 2, shift))
}

# Estimate each feature's level, and the mean of what lies under the detection limit, from a cohort's intensities.
fit_intensities <- function(x) {
  logs <- log2(replace(x, which(x == 0), NA))
  logs <- sweep(logs, 2, apply(logs - apply(logs, 1, median, na.rm = TRUE), 2, median, na.rm = TRUE))
  n <- ncol(x)
  level <- rowMeans(logs, na.rm = TRUE)
  count <- rowSums(!is.na(logs))
  missing <- pmin(pmax(1 - count / n, 1 / (n + 1)), 1 - 1 / (n + 1))
  variance <- ifelse(count > 1, rowSums((logs - level)^2, na.rm = TRUE) / (count - 1), 0)
  typical <- median(variance[rowSums(!is.na(x)) > 0])
  variance <- (count * variance + MIN_QUANTIFIED * typical) / (count + MIN_QUANTIFIED)
  limit <- qnorm(missing)
  hazard <- dnorm(limit) / (1 - missing)
  distance <- hazard / missing / sqrt(1 + limit * hazard - hazard^2)
  chance <- 1 - median(count[which(level >= quantile(level, 0.75, na.rm = TRUE))]) / n
  list(reference = level, fill = level - pmax(1 - chance / missing, 0) * distance * sqrt(variance), quantified = count / n)
}

cohort_scale <- function(x, scale) {
  if (is.null(scale) && quantile(x, 0.99, na.rm = TRUE) <= MAX_LOG && any(x != round(x), na.rm = TRUE)) scale <- "log"
  if (length(scale) != 1 || !scale %in% c("log", "as_is", "counts", "linear", "intensity")) {
    fail("Say what the values are with --scale (scale): log, counts, linear (such as TPM), intensity or as_is.")
  }
  if (scale == "log" && are_logged_counts(x)) {
    fail(
      "These are logarithms of whole numbers, so they may still hold each sample's depth. Give the counts with ",
      "--scale counts or, if the values are normalised, add --scale as_is (scale)."
    )
  }
  scale
}

# Test whether the lowest values are logarithms of counts plus 1 or 0.5, for which the cosine is 1 or -1.
are_logged_counts <- function(x) {
  logs <- sort(x[!is.na(x) & x != round(x)])
  any(vapply(c(2, exp(1), 10), function(base) {
    counts <- base^logs[base^logs > 2.25]
    counts <- head(counts, max(MIN_LOW_COUNTS, sum(counts < LOW_COUNT)))
    length(counts) > 0 && abs(mean(cos(2 * pi * counts))) > max(MIN_WHOLENESS, 4 / sqrt(2 * length(unique(counts))))
  }, TRUE))
}

# Normalise a cohort by itself, and return z-scores within it.
standardise <- function(x, has_values, scale) {
  if (sum(has_values) < MIN_COHORT) fail("A model of several cohorts needs at least ", MIN_COHORT, " samples.")
  measured <- x[, has_values]
  if (scale == "intensity") x <- log_intensities(x, fit_intensities(measured))
  if (scale %in% c("counts", "linear")) {
    depths <- colSums(measured, na.rm = TRUE)
    reference <- rowMeans(sweep(measured, 2, depths, "/"), na.rm = TRUE) * median(depths)
    factors <- apply(measured, 2, function(counts) tmm_factor(na.omit(counts), reference[!is.na(counts)]))
    x <- log_counts(x, tmm_sizes(x, reference) / exp(mean(log(factors))) / 1e6, 2)
  }
  means <- rowMeans(x, na.rm = TRUE)
  stds <- sqrt(rowMeans((x - means)^2, na.rm = TRUE))
  (x - means) / ifelse(stds > 1e-6 * abs(means), stds, NA)
}

# Return the covariates' `z`, samples x terms. A missing value is the training average.
encode_covariates <- function(sheet, ids) {
  encoded <- list(z = matrix(0, length(ids), 0), is_unusual = rep(FALSE, length(ids)))
  if (!length(MODEL$covariates)) return(encoded)
  if (is.null(sheet)) fail("The model takes covariates; give the sample sheet as --samples (samples).")
  sheet <- as.data.frame(sheet)
  own_names <- if (.row_names_info(sheet) > 0) list(rownames(sheet))
  places <- lapply(c(own_names, unname(as.list(sheet))), function(column) match(ids, trimws(column)))
  rows <- places[[which.max(vapply(places, function(found) sum(!is.na(found)), 0))]]
  if (all(is.na(rows))) fail("The sample sheet names none of the samples, such as ", ids[1], ".")
  key <- function(text) tolower(sub("^(-?[0-9]+)\\.0+$", "\\1", trimws(text)))
  for (covariate in MODEL$covariates) {
    column <- match(key(covariate$name), key(names(sheet)))
    if (is.na(column)) fail("The sample sheet has no column \"", covariate$name, "\".")
    cells <- as.character(sheet[[column]][rows])
    if (is.null(covariate$levels)) {
      value <- as_numbers(cells, covariate$name)
      encoded$is_unusual[which(abs(value - covariate$mean) > MAX_Z * covariate$std)] <- TRUE
    } else {
      value <- match(key(cells), key(covariate$levels)) - 1
      unknown <- cells[is.na(value) & !is.na(cells) & !key(cells) %in% MISSING]
      if (length(unknown) && !covariate$takes_new_levels) {
        fail(covariate$name, ": \"", unknown[1], "\" is none of the levels ", listing(covariate$levels), ".")
      }
      if (!covariate$is_ordered) value <- 0 + outer(value, seq_along(covariate$levels) - 1, "==")
    }
    z <- clip(sweep(as.matrix(value), 2, covariate$mean) / covariate$std)
    if (anyNA(z)) warning(covariate$name, " is the training average for ", listing(ids[is.na(z[, 1])]), call. = FALSE)
    encoded$z <- cbind(encoded$z, replace(z, is.na(z), 0))
  }
  encoded
}

# Deciding ------------------------------------------------------------------------------------------------------

# Turn samples x scores into the columns from `predicted` on. `row` is each output row's sample.
decide <- function(by_sample, row, horizon, same_case_mix) {
  classes <- MODEL$classes
  scores <- matrix(t(by_sample), length(row), byrow = TRUE)
  score <- scores[, 1]
  columns <- list(predicted = score)
  if (length(classes)) {
    logits <- if (length(classes) == 2) cbind(0, score) else scores
    odds <- exp(logits - apply(logits, 1, max))
    probability <- unname(odds / rowSums(odds))
    is_called <- sweep(probability, 2, MODEL$cutoffs, ">")
    columns$predicted <- classes[if (length(classes) == 2) 1 + is_called[, 2] else max.col(probability, "first")]
    for (i in seq_along(classes)) columns[[paste0("probability_", classes[i])]] <- probability[, i]
    for (i in which(!is.na(MODEL$cutoffs) & length(classes) > 2)) columns[[paste0("called_", classes[i])]] <- is_called[, i]
  }
  if (!is.null(horizon)) {
    if (is.null(MODEL$baseline)) fail("This model has no baseline hazard; leave out the horizon.")
    hazard <- approx(MODEL$baseline$times, MODEL$baseline$hazard, horizon)$y
    if (is.na(hazard)) fail("Give a horizon between 0 and ", max(MODEL$baseline$times), ".")
    columns$horizon <- rep(horizon, length(row))
    columns$survival_probability <- exp(-hazard * exp(score - MODEL$baseline$centre))
  }
  if (!is.null(MODEL$potency)) {
    columns$selectivity <- MODEL$benefit_sign * (score - MODEL$potency$typical) / MODEL$potency$std
  }
  columns$unit <- rep(MODEL$unit, length(row))
  if (length(MODEL$treatments) && ncol(scores) == 1) {
    columns$rank <- ave(-MODEL$benefit_sign * score, row, FUN = function(own) match(own, sort(unique(own))))
  }
  if (!MODEL$is_standardised) return(columns)

  withheld <- setdiff(names(columns), c("horizon", "unit", if (MODEL$is_censored) "predicted"))
  if (!same_case_mix) columns[withheld] <- list(rep(NA, length(row)))
  if (ncol(scores) > 1) scores <- scores - rowMeans(scores)
  headings <- if (ncol(scores) > 1) paste0("score_", classes) else "score"
  for (i in seq_along(headings)) columns[[headings[i]]] <- scores[, i] - mean(scores[, i], na.rm = TRUE)
  columns
}

# The command ---------------------------------------------------------------------------------------------------

# Return a table's lines. Text that a spreadsheet would run as a formula gets a leading apostrophe.
as_tsv <- function(table) {
  as_text <- function(cells) {
    if (!is.character(cells)) return(as.character(cells))
    cells <- sub("^('*[-=+@\t\r])", "'\\1", enc2utf8(cells))
    ifelse(grepl("[\"\t\r\n]", cells), paste0("\"", gsub("\"", "\"\"", cells), "\""), cells)
  }
  c(paste(as_text(names(table)), collapse = "\t"), do.call(paste, c(unname(lapply(table, as_text)), sep = "\t")))
}

main <- function(words) {
  usage <- paste(
    "Usage: Rscript predict.R MATRIX | NAME=MATRIX... [--samples FILE] [-o NEW_FILE] [--horizon TIME]",
    "[--scale SCALE] [--same-case-mix] [--accept]"
  )
  if (!length(words)) fail(usage)
  settings <- list(same_case_mix = "--same-case-mix" %in% words, accept = "--accept" %in% words)
  words <- words[!words %in% c("--same-case-mix", "--accept")]
  keys <- c("--samples" = "samples", "-o" = "output", "--horizon" = "horizon", "--scale" = "scale")
  files <- list()
  while (length(words)) {
    is_option <- words[1] %in% names(keys) && length(words) > 1
    if (is_option) {
      settings[[keys[[words[1]]]]] <- words[2]
    } else if (startsWith(words[1], "-")) {
      fail(usage)
    } else {
      files[[sub("=.*", "", words[1])]] <- if (file.exists(words[1])) words[1] else sub("^[^=]*=", "", words[1])
    }
    words <- words[-seq_len(1 + is_option)]
  }
  output <- settings$output
  settings$output <- NULL
  if (!is.null(output) && file.exists(output)) fail(output, " exists already; name a new file.")
  if (!is.null(settings$horizon)) settings$horizon <- as_numbers(settings$horizon, "--horizon")
  lines <- as_tsv(do.call(predict_samples, c(list(files), settings)))
  writeLines(lines, if (is.null(output)) stdout() else output, useBytes = TRUE)
}

# The model -----------------------------------------------------------------------------------------------------
