//! Where a chosen split sends what it cannot test, under each missing-value policy.

use crate::data::ColumnId;
use crate::model::{Branch, Missing, Split, Surrogate, Test};
use crate::plan::MissingPolicy;
use crate::support::Float;
use crate::train::grow::columns::Sample;

/// A split that a search chose. Where missing values go may still be open.
pub(crate) struct Candidate {
    pub column: ColumnId,
    pub test: Test,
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
    pub fn with(self, sample: &Sample) -> Self {
        Self { size: self.size + f64::from(sample.size), weight: self.weight + sample.weight }
    }
}

impl Candidate {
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
        let Self { column, mut test, branches, missing, .. } = self;
        let largest = (0..branches)
            .max_by(|&a, &b| loads[a as usize].size.total_cmp(&loads[b as usize].size));
        let largest: Branch = largest.unwrap_or(0);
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
        Split { column, test, missing: missing, branches }
    }
}
