//! The rows that a tree grows on.

/// Sizes are sums of fractions of rows, so they count as reaching a limit when this close to it.
pub(crate) const SIZE_SLACK: f64 = 1e-6;

/// A row, or the part of one, that reached a node.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sample {
    /// A number, or a class's index.
    pub target: f64,
    pub weight: f64,
    pub row: u32,
    /// What it counts towards `min_samples_*`.
    pub size: f32,
}
