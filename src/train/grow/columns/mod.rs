//! The data as the grower reads it: encoded columns, sorted lists and samples.

mod binning;
mod blocks;
mod choice;
mod encoded;
mod label_order;
mod noise;
mod radix;
mod sample;
mod sorted;
mod wide;

pub(crate) use self::binning::{FEWEST_ROWS_BUCKETED, MOST_CLASSES_BUCKETED, bin_starts};
pub(crate) use self::blocks::{Blocks, Lottery};
pub(crate) use self::choice::{option_samples, regret_stats, squares_by_row, sums_by_row};
pub(crate) use self::encoded::{Codes, EncodedColumn, ManyValues, NARROW};
pub(crate) use self::label_order::{LabelOrder, OrderSettings};
pub(crate) use self::noise::SquaredSums;
pub(crate) use self::sample::{SIZE_SLACK, Sample};
pub(crate) use self::sorted::{SortedEntry, Sorter, known_count, sort_rows, sort_samples};
pub(crate) use self::wide::WideCategory;
