# Times one R package for peers.py: prints a line when the data is read, then seconds and leaves.
arguments <- as.list(commandArgs(trailingOnly = TRUE))
names(arguments) <- c("package", "csv", "job", "threads", "trees", "depth")
suppressMessages(library(arguments$package, character.only = TRUE))

cache <- sub("csv$", "rds", arguments$csv)
if (!file.exists(cache)) {
  saveRDS(read.csv(arguments$csv, stringsAsFactors = TRUE, na.strings = ""), cache, compress = FALSE)
}
rows <- readRDS(cache)
row_weight <- rows$row_weight
rows$row_weight <- NULL
names(rows)[ncol(rows)] <- "target"
x <- rows[-ncol(rows)]

peer <- switch(arguments$package,
  rpart = {
    frame <- model.frame(target ~ ., rows, weights = row_weight, na.action = na.rpart)
    control <- rpart.control(
      minsplit = 2, minbucket = 1, cp = 0, maxcompete = 0, maxsurrogate = 0,
      xval = if (arguments$job == "pruned") 10 else 0, maxdepth = as.integer(arguments$depth)
    )
    list(
      fit = function() {
        tree <- rpart(model = frame, control = control, y = FALSE)
        if (control$xval == 0) {
          return(tree)
        }
        prune(tree, tree$cptable[which.min(tree$cptable[, "xerror"]), "CP"])
      },
      leaves = function(tree) sum(tree$frame$var == "<leaf>")
    )
  },
  C50 = list(fit = function() C5.0(x, rows$target), leaves = function(tree) tree$size),
  partykit = list(
    fit = function() ctree(target ~ ., rows, control = ctree_control(saveinfo = FALSE)),
    leaves = width
  ),
  ranger = list(
    fit = function() {
      ranger(
        x = x, y = rows$target, num.trees = as.integer(arguments$trees), min.node.size = 1,
        num.threads = as.integer(arguments$threads), oob.error = FALSE, verbose = FALSE, seed = 1
      )
    },
    leaves = function(model) {
      sum(sapply(model$forest$child.nodeIDs, function(children) sum(children[[1]] == 0)))
    }
  )
)

cat("ready\n")
flush(stdout())
seconds <- c()
while (length(seconds) < 5 && sum(seconds) < 0.5) {
  start <- Sys.time()
  model <- peer$fit()
  seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
cat(min(seconds), as.integer(peer$leaves(model)), "\n")
