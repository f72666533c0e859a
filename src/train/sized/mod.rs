//! Learners that search for the best model of a given size: one `lookahead` tree, or a sum of small
//! trees by `backfitting`. Each module imports only those above it.

mod search;

mod examples;

mod features;

mod export;

mod neighbours;

mod teacher;

mod answers;

pub(crate) mod lookahead;

mod scores;

pub(crate) mod backfitting;
