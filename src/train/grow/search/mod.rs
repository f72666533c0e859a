//! The best split of one column in one node.

mod best_split;
mod buckets;
mod candidate;
mod context;
mod histogram;
mod node;
mod orders;
mod penalised;
mod regularised;
mod sparse;
mod subset;
mod sweep;
mod threshold;
mod two_way;

pub(crate) use self::best_split::BestSplit;
pub(crate) use self::buckets::refined_histograms;
pub(crate) use self::candidate::{BranchSize, Candidate};
pub(crate) use self::context::GrowContext;
pub(crate) use self::histogram::{Bins, Histogram, list_occupied};
pub(crate) use self::node::NodeRows;
pub(crate) use self::orders::TreeOrders;
pub(crate) use self::penalised::POOLED;
pub(crate) use self::sparse::SparseHistograms;
pub(crate) use self::subset::sort_by_score;
pub(crate) use self::sweep::SplitRules;
pub(crate) use self::threshold::midpoint;
pub(crate) use self::two_way::{ColumnOutcome, Scratch, TwoWay};
