//! Each column is encoded once, so that no node compares or sorts floats.

use rustc_hash::FxHashMap;

use super::binning::{assign_buckets, bin_starts};
use super::sorted::{SortedEntry, known_count, ranks, sort_rows};

/// The most codes, the missing value's included, that a histogram is indexed by.
pub(crate) const NARROW: usize = 4096;

pub(crate) enum Codes {
    /// For each row, the index of its value in [`EncodedColumn::values`]. A missing value's is one
    /// past the last.
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    /// Too many values for a histogram: the rows in order of value, missing values last.
    Sorted(Vec<SortedEntry>),
    /// The same for a forest, whose nodes sort the few columns that they draw: each row's rank.
    Ranks(Vec<u32>),
    /// The same for very many rows: each row's bucket of neighbouring values, coded as for `Words`.
    Buckets(Vec<u16>),
}

/// How to encode a column that has too many values for a histogram.
#[derive(Clone, Copy)]
pub(crate) enum ManyValues {
    Sorted,
    Ranks,
    Buckets,
}

pub(crate) struct EncodedColumn {
    pub codes: Codes,
    /// Ascending: the distinct values, or each bin's greatest. Of a column in buckets, only the
    /// buckets' numbers.
    pub values: Vec<f64>,
    pub has_missing: bool,
}

impl EncodedColumn {
    /// `max_bins` is below [`NARROW`].
    pub fn new(column: &[f64], max_bins: Option<usize>, wide: ManyValues) -> Self {
        // A short column is quicker to sort than to hash.
        let is_short = column.len() < NARROW;
        let indexed = index_whole_numbers(column)
            .or_else(|| if is_short { None } else { index_values(column) });
        if let Some(narrow) =
            indexed.and_then(|(seen, indices)| Self::narrow(&seen, &indices, max_bins))
        {
            return narrow;
        }
        let has_missing = column.iter().any(|value| value.is_nan());
        let max_bins = max_bins.or(is_short.then_some(NARROW - 1));
        let (codes, values) = match (max_bins, wide) {
            (Some(max_bins), _) => {
                return Self::binned(column, &sort_rows(column), max_bins, has_missing);
            }
            (None, ManyValues::Sorted) => (Codes::Sorted(sort_rows(column)), Vec::new()),
            (None, ManyValues::Ranks) => (Codes::Ranks(ranks(&sort_rows(column))), Vec::new()),
            (None, ManyValues::Buckets) => {
                let (codes, count) = assign_buckets(column);
                (Codes::Buckets(codes), (0..count).map(|bucket| bucket as f64).collect())
            }
        };
        Self { codes, values, has_missing }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Codes::Bytes(codes) = &self.codes { Some(codes) } else { None }
    }

    /// A row's code or rank, if those tell all values apart.
    #[inline]
    pub fn code(&self, row: u32) -> Option<u32> {
        match &self.codes {
            Codes::Bytes(codes) => Some(codes[row as usize].into()),
            Codes::Words(codes) => Some(codes[row as usize].into()),
            Codes::Ranks(ranks) => Some(ranks[row as usize]),
            Codes::Sorted(_) | Codes::Buckets(_) => None,
        }
    }

    /// Whether some ascending codes include the missing values'.
    #[inline]
    pub fn includes_missing(&self, codes: &[u32]) -> bool {
        codes.last() == Some(&(self.values.len() as u32))
    }

    /// How many codes a narrow column uses.
    pub fn code_count(&self) -> Option<usize> {
        matches!(self.codes, Codes::Bytes(_) | Codes::Words(_))
            .then_some(self.values.len() + usize::from(self.has_missing))
    }

    /// The greatest of the column's values (or bins' greatest values) that is at most `limit`.
    pub fn value_at_most(&self, column: &[f64], limit: f64) -> Option<f64> {
        match &self.codes {
            Codes::Sorted(sorted) => {
                let below = sorted.partition_point(|entry| column[entry.position()] <= limit);
                sorted[..below].last().map(|entry| column[entry.position()])
            }
            Codes::Ranks(_) | Codes::Buckets(_) => {
                column.iter().copied().filter(|&value| value <= limit).reduce(f64::max)
            }
            _ => {
                self.values[..self.values.partition_point(|&value| value <= limit)].last().copied()
            }
        }
    }

    /// From each row's index among `seen`, unless too many of those are in use.
    fn narrow(seen: &[f64], indices: &[u16], max_bins: Option<usize>) -> Option<Self> {
        let mut counts = vec![0; seen.len()];
        indices.iter().for_each(|&index| counts[usize::from(index)] += 1);
        let missing =
            seen.iter().position(|value| value.is_nan()).filter(|&missing| counts[missing] > 0);
        let mut order: Vec<usize> =
            (0..seen.len()).filter(|&index| counts[index] > 0 && Some(index) != missing).collect();
        let bins = max_bins.filter(|&bins| bins < order.len());
        if bins.unwrap_or(order.len()) + usize::from(missing.is_some()) > NARROW {
            return None;
        }
        order.sort_unstable_by(|&a, &b| seen[a].total_cmp(&seen[b]));
        let mut starts = bins.map(|bins| {
            bin_starts(&order.iter().map(|&index| counts[index]).collect::<Vec<_>>(), bins)
                .into_iter()
        });
        let (mut values, mut code_of) = (Vec::new(), vec![0; seen.len()]);
        for &index in &order {
            if starts.as_mut().and_then(Iterator::next) == Some(false) {
                values.pop();
            }
            code_of[index] = values.len() as u16;
            values.push(seen[index]);
        }
        if let Some(missing) = missing {
            code_of[missing] = values.len() as u16;
        }
        Some(Self::from_codes(
            indices.iter().map(|&index| code_of[usize::from(index)]),
            values,
            missing.is_some(),
        ))
    }

    fn binned(column: &[f64], sorted: &[SortedEntry], max_bins: usize, has_missing: bool) -> Self {
        let known = &sorted[..known_count(sorted, |entry| column[entry.position()].is_nan())];
        let runs = || known.chunk_by(|_, next| !next.starts_value());
        let starts = bin_starts(&runs().map(<[_]>::len).collect::<Vec<_>>(), max_bins);
        let (mut greatest, mut codes) = (Vec::new(), vec![u16::MAX; column.len()]);
        for (run, starts_bin) in runs().zip(starts) {
            if !starts_bin {
                greatest.pop();
            }
            run.iter().for_each(|entry| codes[entry.position()] = greatest.len() as u16);
            greatest.push(run[0].position());
        }
        let missing = greatest.len() as u16;
        let values = greatest.iter().map(|&row| column[row] + 0.0).collect();
        Self::from_codes(codes.iter().map(|&code| code.min(missing)), values, has_missing)
    }

    fn from_codes(codes: impl Iterator<Item = u16>, values: Vec<f64>, has_missing: bool) -> Self {
        let codes = if values.len() + usize::from(has_missing) <= 256 {
            Codes::Bytes(codes.map(|code| code as u8).collect())
        } else {
            Codes::Words(codes.collect())
        };
        Self { codes, values, has_missing }
    }
}

/// For whole numbers in a short range, which need no hashing: a run of numbers that covers them,
/// then NaN, and each row's index in that.
fn index_whole_numbers(column: &[f64]) -> Option<(Vec<f64>, Vec<u16>)> {
    // Adding this leaves a whole number in the low bits.
    const SHIFT: f64 = (1_u64 << 52) as f64;
    let is_whole = |value: &f64| (value.abs() + SHIFT - SHIFT == value.abs()) | value.is_nan();
    if !column.chunks(256).all(|chunk| chunk.iter().fold(true, |all, value| all & is_whole(value)))
    {
        return None;
    }
    let (mut lows, mut highs) = ([f64::MAX; 8], [f64::MIN; 8]);
    let mut widen = |values: &[f64]| {
        for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(values) {
            (*low, *high) = (
                if value < *low { value } else { *low },
                if value > *high { value } else { *high },
            );
        }
    };
    let (eights, rest) = column.as_chunks::<8>();
    eights.iter().for_each(|eight| widen(eight));
    widen(rest);
    let (low, high) =
        (lows.into_iter().fold(f64::MAX, f64::min), highs.into_iter().fold(f64::MIN, f64::max));
    if !(0.0..column.len().min(u16::MAX as usize - 1) as f64).contains(&(high - low)) {
        return None;
    }
    let missing = high - low + 1.0;
    let index = |value: &f64| {
        ((if value - low < missing { value - low } else { missing }) + SHIFT).to_bits() as u16
    };
    let run = (0..missing as u16).map(|step| low + f64::from(step)).chain([f64::NAN]);
    Some((run.collect(), column.iter().map(index).collect()))
}

/// The distinct values in order of appearance and each row's index among them, if they are few.
fn index_values(column: &[f64]) -> Option<(Vec<f64>, Vec<u16>)> {
    let (mut seen, mut index_of) = (Vec::new(), FxHashMap::default());
    let mut indices = Vec::with_capacity(column.len());
    for &value in column {
        // −0 and 0 must get one code, and so must all NaNs.
        let value = if value.is_nan() { f64::NAN } else { value + 0.0 };
        // The hash needs its low bits to vary, but those of a round number are all 0.
        indices.push(*index_of.entry(value.to_bits() ^ value.to_bits() >> 32).or_insert_with(
            || {
                seen.push(value);
                seen.len() as u16 - 1
            },
        ));
        if seen.len() > NARROW {
            return None;
        }
    }
    Some((seen, indices))
}
