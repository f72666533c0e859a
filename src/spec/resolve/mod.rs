//! What a spec means: each table becomes its part of a job, with defaults filled in.

mod budget;
mod budget_learners;
mod choice;
mod constraints;
mod decision;
pub(super) mod emit;
pub(super) mod grid;
pub(super) mod import;
mod metrics;
pub(super) mod outliers;
mod pipeline;
mod planning;
pub(super) mod request;
pub(super) mod review;
