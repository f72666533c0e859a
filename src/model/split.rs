//! A node's question, and the one place that says where a row goes.

use serde::{Deserialize, Serialize};

use crate::data::ColumnId;

/// A child's position among its siblings.
pub(crate) type Branch = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Split {
    pub column: ColumnId,
    pub test: Test,
    #[serde(rename = "gap")]
    pub missing: Missing,
    /// At least two. The last may be for missing values alone.
    pub branches: Branch,
}

/// Where a known value goes. Thresholds are finite and exact in the schema's float.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Test {
    /// On an ordered column: branch 0 if `x <= threshold`, else branch 1.
    AtMost(f64),
    /// On an ordered column: the first branch whose upper bound is at least `x`, else the one after
    /// them. With no bounds, the split only tells known values from missing ones.
    Cuts(Box<[f64]>),
    /// On an unordered category or a bool.
    Groups {
        /// Sorted by level. Not every level is listed, so a wide column stays cheap.
        levels: Box<[(u32, Branch)]>,
        /// Where the other levels go. Absent: where missing values go.
        other: Option<Branch>,
    },
}

/// Where a missing or unseen value goes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Missing {
    Branch(Branch),
    /// Where the first surrogate that can answer says.
    Surrogates {
        ranked: Box<[Surrogate]>,
        otherwise: Branch,
    },
    /// Down every branch whose share is above 0. The shares are exact in the schema's float.
    Blend(Box<[f64]>),
}

/// A two-way test on another column that mimics a two-way split.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Surrogate {
    pub column: ColumnId,
    pub test: Test,
    /// Whether the test's branch 0 is the split's branch 1.
    pub reversed: bool,
}

pub(crate) enum Route<'a> {
    One(Branch),
    /// A share of the row for each branch.
    Shared(&'a [f64]),
}

impl Test {
    /// The branch of `value`; none if it is missing.
    #[inline]
    pub fn branch(&self, value: f64) -> Option<Branch> {
        if value.is_nan() {
            return None;
        }
        match self {
            Self::AtMost(threshold) => Some(Branch::from(value > *threshold)),
            Self::Cuts(bounds) => Some(bounds.partition_point(|&bound| bound < value) as Branch),
            Self::Groups { levels, other } => levels
                .binary_search_by_key(&(value as u32), |&(level, _)| level)
                .map_or(*other, |found| Some(levels[found].1)),
        }
    }

    /// The ascending upper bounds of a test on an ordered column.
    pub fn bounds(&self) -> Option<&[f64]> {
        match self {
            Self::AtMost(threshold) => Some(std::slice::from_ref(threshold)),
            Self::Cuts(bounds) => Some(bounds),
            Self::Groups { .. } => None,
        }
    }
}

impl Missing {
    /// The branch that every missing value takes, unless that depends on the row or is shared.
    pub fn fixed_branch(&self) -> Option<Branch> {
        match self {
            Self::Branch(branch) => Some(*branch),
            Self::Surrogates { ranked, otherwise } if ranked.is_empty() => Some(*otherwise),
            Self::Surrogates { .. } | Self::Blend(_) => None,
        }
    }
}

impl Split {
    #[inline]
    pub fn route(&self, cell: impl Fn(ColumnId) -> f64) -> Route<'_> {
        if let Some(branch) = self.test.branch(cell(self.column)) {
            return Route::One(branch);
        }
        match &self.missing {
            Missing::Branch(branch) => Route::One(*branch),
            Missing::Surrogates { ranked, otherwise } => {
                let answer =
                    |s: &Surrogate| Some(s.test.branch(cell(s.column))? ^ Branch::from(s.reversed));
                Route::One(ranked.iter().find_map(answer).unwrap_or(*otherwise))
            }
            Missing::Blend(shares) => Route::Shared(shares),
        }
    }
}
