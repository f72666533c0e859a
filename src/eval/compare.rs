//! Every pruning method on the same outer folds.
