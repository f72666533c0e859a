//! A node's sums in each coarse bin of every feature.

use super::context::Search;
use super::matrix::COARSE_BINS;
use super::sums::{Lanes, add, subtract_all};

pub(super) type Bins = [Lanes; COARSE_BINS];

/// For each `Lanes` of the sums, every feature's bins.
#[derive(Clone)]
pub(super) struct Histogram {
    bins: Vec<Bins>,
    features: usize,
}

impl Histogram {
    pub fn of(search: &Search, rows: &[u32]) -> Self {
        let features = search.matrix.features.len();
        let bins = vec![[[0; 4]; COARSE_BINS]; features * search.targets.stride];
        let mut histogram = Self { bins, features };
        histogram.add(search, rows);
        histogram
    }

    pub fn add(&mut self, search: &Search, rows: &[u32]) {
        let (Search { matrix, targets, .. }, features) = (search, self.features);
        let bins = &mut self.bins[..];
        for &row in rows {
            let codes = matrix.coarse_row(row as usize);
            add_to_bins(&mut bins[..features], codes, targets.heads[row as usize]);
            if targets.stride > 1 {
                for &(place, lanes) in targets.entries(row as usize) {
                    add_to_bins(&mut bins[place as usize * features..][..features], codes, lanes);
                }
            }
        }
    }

    pub fn subtract(&mut self, other: &Self) {
        subtract_all(self.bins.as_flattened_mut(), other.bins.as_flattened());
    }

    /// The sums of all its rows. There must be a feature.
    pub fn sums(&self) -> Box<[Lanes]> {
        let total = |bins: &Bins| {
            let mut total = [0; 4];
            bins.iter().for_each(|bin| add(&mut total, *bin));
            total
        };
        self.bins.iter().step_by(self.features).map(total).collect()
    }

    #[inline]
    pub fn bins(&self, place: usize, feature: usize) -> &Bins {
        &self.bins[place * self.features + feature]
    }
}

#[inline(always)]
fn add_to_bins(features: &mut [Bins], codes: &[u8], lanes: Lanes) {
    let add_to =
        |(bins, &code): (&mut Bins, &u8)| add(&mut bins[usize::from(code) % COARSE_BINS], lanes);
    // Unrolled by hand, since the loop's own steps would take as long as the additions.
    let ((fours, rest), (four_codes, rest_codes)) =
        (features.as_chunks_mut::<4>(), codes.as_chunks::<4>());
    for (features, codes) in fours.iter_mut().zip(four_codes) {
        features.iter_mut().zip(codes).for_each(add_to);
    }
    rest.iter_mut().zip(rest_codes).for_each(add_to);
}
