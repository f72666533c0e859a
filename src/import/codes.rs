//! A category whose file holds its codes but no labels. Its labels are then the codes themselves.

use std::collections::BTreeSet;

use super::draft::Feature;
use crate::data::Kind;
use crate::support::error::Diagnostic;

/// The code of each level of one feature, ascending.
#[derive(Clone, Default)]
pub(super) struct Codes(Option<Vec<u32>>);

impl Codes {
    /// Makes `feature` a category with a level for each of the codes that are `used`.
    ///
    /// Unused codes get levels too, so that a level's index is its code, unless they are too many.
    pub fn label(
        feature: &mut Feature,
        used: BTreeSet<u32>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Self {
        const MOST_UNUSED: usize = 256;
        let greatest = used.last().copied().unwrap_or(0);
        let is_dense = greatest as usize <= MOST_UNUSED + 4 * used.len();
        let codes: Vec<_> = if is_dense { (0..=greatest).collect() } else { Vec::from_iter(used) };
        let other = feature.has_catch_all.then(|| "other".to_owned());
        let levels = codes.iter().map(u32::to_string).chain(other).collect();
        feature.kind = Kind::Category { levels, ordered: false };
        if !is_dense {
            let name = crate::model::printable(&feature.name);
            warnings.push(
                Diagnostic::warning(format!(
                    "the codes of `{name}` are far apart, so they become labels"
                ))
                .help("in a row of numbers, give the index of a code's label, and not the code"),
            );
        }
        Self((!is_dense).then_some(codes))
    }

    /// The level of a code that is used.
    pub fn level(&self, code: u32) -> u32 {
        self.0.as_ref().map_or(code, |codes| codes.partition_point(|&less| less < code) as u32)
    }
}
