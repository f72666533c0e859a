//! Where a chosen split sends what it cannot test, under each missing-value policy.

use std::sync::Arc;

use super::context::GrowContext;
use crate::data::{ColumnId, Dataset};
use crate::model::{Branch, Missing, Split, Surrogate, Test};
use crate::plan::MissingPolicy;
use crate::support::Float;
use crate::train::grow::columns::{EncodedColumn, LabelOrder, Sample};

/// A split that a search chose. Where missing values go may still be open.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub column: ColumnId,
    pub test: Test,
    /// If present, `test` is on the bins of this order of the column's labels.
    pub order: Option<Arc<LabelOrder>>,
    /// If known, the last code or rank that goes left. It places rows faster than the test does.
    pub last_code: Option<u32>,
    pub branches: Branch,
    /// The branch that the node's missing values learnt, if it has any and they may learn.
    pub missing: Option<Branch>,
    /// The summed impurity that it removes.
    pub gain: f64,
}

/// What a branch holds of the rows that the test can place.
#[derive(Clone, Copy, Default)]
pub(crate) struct BranchSize {
    pub size: f64,
    pub weight: f64,
}

impl BranchSize {
    /// The last of the branches with the most rows.
    #[inline]
    pub fn largest(loads: &[Self]) -> Branch {
        let by_size = |a: &usize, b: &usize| loads[*a].size.total_cmp(&loads[*b].size);
        (0..loads.len()).max_by(by_size).unwrap_or(0) as Branch
    }

    pub fn with(self, sample: &Sample) -> Self {
        Self { size: self.size + f64::from(sample.size), weight: self.weight + sample.weight }
    }
}

impl Candidate {
    /// What the test is on.
    #[inline]
    pub fn encoded<'a>(&'a self, context: &'a GrowContext) -> &'a EncodedColumn {
        self.order.as_ref().map_or_else(|| context.encoded(self.column), |order| &order.rows)
    }

    /// The branch of a training row; none if its value is missing.
    #[inline]
    pub fn branch(&self, data: &Dataset, row: u32) -> Option<Branch> {
        self.test.branch(match &self.order {
            Some(order) => order.value(row as usize),
            None => data.columns[self.column][row as usize],
        })
    }

    /// Completes the split. Missing values that learnt no branch take the largest, the last on a
    /// tie; so do levels that never reached the node, unless the policy has a better use for them.
    #[inline]
    pub fn into_split(
        self,
        policy: MissingPolicy,
        float: Float,
        loads: &[BranchSize],
        ranked: Box<[Surrogate]>,
    ) -> Split {
        let Self { column, mut test, order, branches, mut missing, .. } = self;
        if let Some(order) = order {
            (test, missing) = order.as_labels(&test);
        }
        let largest = BranchSize::largest(loads);
        let missing = match policy {
            MissingPolicy::Fractional => {
                let known: f64 = loads.iter().map(|load| load.weight).sum();
                Missing::Blend(loads.iter().map(|load| float.round(load.weight / known)).collect())
            }
            _ if ranked.is_empty() => Missing::Branch(missing.unwrap_or(largest)),
            _ => Missing::Surrogates { ranked, otherwise: largest },
        };
        if let (Test::Groups { other, .. }, Missing::Branch(_)) = (&mut test, &missing) {
            other.get_or_insert(largest);
        }
        Split { column, test, missing, branches }
    }
}
