//! A job becomes a model: tune, fit, measure, check.

/// What a model is wanted for, which decides what training may skip or must refuse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Predicting or drawing.
    Use,
    /// Rust source, so `[emit] max_nodes` applies.
    Emit,
    /// A summary, a report or a model file, so importance is measured.
    Review,
}
