# Usage: Rscript forest_peer.R PACKAGE TRAINING.csv POLL.csv TREE_COUNT SEED
# Prints the CPU seconds of training and prediction, then each respondent's share of trees that vote "voted".
arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[1]
suppressMessages(library(package, character.only = TRUE))
training <- read.csv(arguments[2])
poll <- read.csv(arguments[3])
tree_count <- as.integer(arguments[4])
set.seed(as.integer(arguments[5]))

# As in the paper, every predictor but age is an unordered factor.
for (name in setdiff(names(poll), "age")) {
  codes <- sort(unique(c(training[[name]], poll[[name]])))
  training[[name]] <- factor(training[[name]], codes)
  poll[[name]] <- factor(poll[[name]], codes)
}
predictors <- training[names(poll)]
outcomes <- factor(training$voted)

timing <- system.time(
  if (package == "ranger") {
    # "order" ranks each factor's levels once, and is much faster than trying subsets at every node.
    forest <- ranger(
      x = predictors, y = outcomes, num.trees = tree_count, respect.unordered.factors = "order",
      num.threads = 1, oob.error = FALSE, verbose = FALSE
    )
    tree_predictions <- predict(forest, poll, predict.all = TRUE, num.threads = 1, verbose = FALSE)$predictions
    vote_shares <- rowMeans(tree_predictions == 2)
  } else {
    forest <- randomForest(predictors, outcomes, ntree = tree_count)
    vote_shares <- predict(forest, poll, type = "prob")[, 2]
  }
)
cat(timing[["user.self"]] + timing[["sys.self"]], vote_shares, sep = "\n")
