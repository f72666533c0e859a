//! Divides a node's samples in two, by whichever form of the column is quickest to read.

use std::ops::Range;

use super::samples::Samples;
use crate::data::ColumnId;
use crate::model::Test;
use crate::train::grow::columns::{Codes, SortedEntry, known_count};
use crate::train::grow::search::{Candidate, GrowContext};

/// Divides the rows by a two-way split that gives each of them one branch, and returns where
/// the second starts. The lists of the `listed` columns follow. `sides` is a buffer.
pub(super) fn halve(
    context: &GrowContext,
    sides: &mut Vec<bool>,
    samples: &mut Samples,
    range: Range<usize>,
    listed: &[ColumnId],
    candidate: &Candidate,
) -> usize {
    let (encoded, missing) = (candidate.encoded(context), candidate.missing.unwrap_or(0));
    if let Some(last) = candidate.last_code {
        // Missing values have the greatest code, so they go right unless the range ends before
        // it.
        let end = if candidate.missing == Some(0) { encoded.values.len() as u32 } else { u32::MAX };
        let goes_right = move |code: u32| (last < code) & (code < end);
        match &encoded.codes {
            Codes::Bytes(codes) => {
                return samples
                    .halve(range, listed, |_, row| goes_right(codes[row as usize].into()));
            }
            Codes::Words(codes) => {
                return samples
                    .halve(range, listed, |_, row| goes_right(codes[row as usize].into()));
            }
            Codes::Ranks(ranks) if candidate.missing != Some(0) => {
                return samples.halve(range, listed, |_, row| ranks[row as usize] > last);
            }
            _ => {}
        }
    }
    let goes_right = |value: f64| candidate.test.branch(value).unwrap_or(missing) == 1;
    let values = encoded.values.as_slice();
    // The search has just brought the codes into cache, unlike the values.
    let by_code = encoded.code_count().is_some() && range.len() * 4 >= values.len();
    if by_code {
        sides.clear();
        sides.extend(values.iter().chain([&f64::NAN]).map(|&value| goes_right(value)));
    }
    let code_goes_right = |code: usize| goes_right(values.get(code).copied().unwrap_or(f64::NAN));
    match &encoded.codes {
        Codes::Bytes(codes) if by_code => {
            samples.halve(range, listed, |_, row| sides[usize::from(codes[row as usize])])
        }
        Codes::Words(codes) if by_code => {
            samples.halve(range, listed, |_, row| sides[usize::from(codes[row as usize])])
        }
        Codes::Bytes(codes) => {
            samples.halve(range, listed, |_, row| code_goes_right(codes[row as usize].into()))
        }
        Codes::Words(codes) => {
            samples.halve(range, listed, |_, row| code_goes_right(codes[row as usize].into()))
        }
        _ => {
            let cells = context.data.columns[candidate.column].as_slice();
            let list = samples.lists()[candidate.column].get(range.clone());
            let (Some(list), Test::AtMost(threshold)) = (list, &candidate.test) else {
                return samples.halve(range, listed, |_, row| goes_right(cells[row as usize]));
            };
            // The sorted list is in cache too, so the sides are read off it.
            let cell = |entry: &SortedEntry| {
                cells[samples.of(range.clone())[entry.position()].row as usize]
            };
            let first = list.partition_point(|entry| cell(entry) <= *threshold);
            let end = known_count(list, |entry| {
                missing == 0 && encoded.has_missing && cell(entry).is_nan()
            });
            sides.clear();
            sides.resize(list.len(), false);
            list[first..end].iter().for_each(|entry| sides[entry.position()] = true);
            samples.halve(range, listed, |position, _| sides[position])
        }
    }
}
