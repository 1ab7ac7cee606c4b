# Rakes with R's survey package. Prints the CPU seconds of rake + calibrate and of rake + trimWeights, and then
# the calibrated weights.
# Usage: Rscript raking_peer.R RESPONDENTS.csv TARGETS.csv LOWER_BOUND UPPER_BOUND
suppressMessages(library(survey))
arguments <- commandArgs(trailingOnly = TRUE)
respondents <- read.csv(arguments[1], colClasses = "factor")
targets <- read.csv(arguments[2])
bounds <- as.numeric(arguments[3:4])
respondents$base_weight <- 1
design <- svydesign(ids = ~1, weights = ~base_weight, data = respondents)

variables <- unique(targets$variable)
formulas <- lapply(variables, reformulate)
totals <- lapply(variables, function(variable) {
  rows <- targets[targets$variable == variable, ]
  rows <- rows[match(levels(respondents[[variable]]), rows$group), ]
  setNames(data.frame(rows$group, nrow(respondents) * rows$share), c(variable, "Freq"))
})
contrast_totals <- c(nrow(respondents), unlist(lapply(totals, function(total) total$Freq[-1])))

measure_cpu_seconds <- function(expression) sum(system.time(expression)[1:2])
rake_seconds <- measure_cpu_seconds(
  raked <- rake(design, formulas, totals, control = list(maxit = 200, epsilon = 1e-7))
)
# This is fast, but the trimmed weights miss the targets.
trim_seconds <- measure_cpu_seconds(trimWeights(raked, lower = bounds[1], upper = bounds[2]))
# calibrate often fails to converge from equal weights. It has the same solution from the raked weights.
calibrate_seconds <- measure_cpu_seconds(calibrated <- calibrate(
  raked, reformulate(variables), unname(contrast_totals),
  calfun = "raking", bounds = bounds, bounds.const = TRUE, epsilon = 1e-9, maxit = 200
))
cat(
  rake_seconds + calibrate_seconds, rake_seconds + trim_seconds, format(weights(calibrated), digits = 12),
  sep = "\n"
)
