//! Each column is encoded once, so that no node compares or sorts floats.

use rustc_hash::FxHashMap;

use super::{buckets, radix};

/// The most codes, the gap's included, that a histogram is indexed by.
pub(super) const NARROW: usize = 4096;

/// A row's place in a sorted list, and whether its value differs from the one before it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry(pub u32);

impl Entry {
    /// Either of these bits marks the start of a value, which lets a partition set them cheaply.
    pub const MARKS: u32 = 3;

    #[inline]
    pub fn new(position: u32, starts_value: bool) -> Self {
        Self(position << 2 | u32::from(starts_value))
    }

    #[inline]
    pub fn position(self) -> usize {
        (self.0 >> 2) as usize
    }

    #[inline]
    pub fn starts_value(self) -> bool {
        self.0 & Self::MARKS != 0
    }
}

/// How many entries of a sorted list have a value. The gaps, if any, are its last run.
#[inline]
pub(super) fn known_count(sorted: &[Entry], is_gap: impl FnOnce(&Entry) -> bool) -> usize {
    if sorted.last().is_some_and(is_gap) {
        sorted.iter().rposition(|entry| entry.starts_value()).unwrap_or(0)
    } else {
        sorted.len()
    }
}

pub(super) enum Codes {
    /// For each row, the index of its value in [`Encoded::values`]. A gap's is one past the last.
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    /// Too many values for a histogram: the rows in order of value, gaps last.
    Sorted(Vec<Entry>),
    /// The same for a forest, whose nodes sort the few columns that they draw: each row's rank.
    Ranks(Vec<u32>),
    /// The same for very many rows: each row's bucket of neighbouring values, coded as for `Words`.
    Buckets(Vec<u16>),
}

/// How to encode a column that has too many values for a histogram.
#[derive(Clone, Copy)]
pub(super) enum Wide {
    Sorted,
    Ranks,
    Buckets,
}

pub(super) struct Encoded {
    pub codes: Codes,
    /// Ascending: the distinct values, or each bin's greatest. Of a wide column, only the
    /// buckets' numbers.
    pub values: Vec<f64>,
    pub has_gaps: bool,
}

impl Encoded {
    /// `max_bins` is below [`NARROW`].
    pub fn new(column: &[f64], max_bins: Option<usize>, wide: Wide) -> Self {
        // A short column is quicker to sort than to hash.
        let is_short = column.len() < NARROW;
        let indexed = index_whole_numbers(column)
            .or_else(|| if is_short { None } else { index_values(column) });
        if let Some(narrow) =
            indexed.and_then(|(seen, indices)| Self::narrow(&seen, &indices, max_bins))
        {
            return narrow;
        }
        let has_gaps = column.iter().any(|value| value.is_nan());
        let max_bins = max_bins.or(is_short.then_some(NARROW - 1));
        let (codes, values) = match (max_bins, wide) {
            (Some(max_bins), _) => {
                return Self::binned(column, &sort_rows(column), max_bins, has_gaps);
            }
            (None, Wide::Sorted) => (Codes::Sorted(sort_rows(column)), Vec::new()),
            (None, Wide::Ranks) => (Codes::Ranks(ranks(&sort_rows(column))), Vec::new()),
            (None, Wide::Buckets) => {
                let (codes, count) = buckets::assign(column);
                (Codes::Buckets(codes), (0..count).map(|bucket| bucket as f64).collect())
            }
        };
        Self { codes, values, has_gaps }
    }

    pub fn bytes(&self) -> Option<&[u8]> {
        if let Codes::Bytes(codes) = &self.codes { Some(codes) } else { None }
    }

    /// Whether some ascending codes include the gaps'.
    #[inline]
    pub fn includes_gaps(&self, codes: &[u32]) -> bool {
        codes.last() == Some(&(self.values.len() as u32))
    }

    /// How many codes a narrow column uses.
    pub fn code_count(&self) -> Option<usize> {
        matches!(self.codes, Codes::Bytes(_) | Codes::Words(_))
            .then_some(self.values.len() + usize::from(self.has_gaps))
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
        let gap = seen.iter().position(|value| value.is_nan()).filter(|&gap| counts[gap] > 0);
        let mut order: Vec<usize> =
            (0..seen.len()).filter(|&index| counts[index] > 0 && Some(index) != gap).collect();
        let bins = max_bins.filter(|&bins| bins < order.len());
        if bins.unwrap_or(order.len()) + usize::from(gap.is_some()) > NARROW {
            return None;
        }
        order.sort_unstable_by(|&a, &b| seen[a].total_cmp(&seen[b]));
        let mut filler = bins
            .map(|bins| BinFiller::new(order.iter().map(|&i| counts[i]).sum(), order.len(), bins));
        let (mut values, mut code_of) = (Vec::new(), vec![0; seen.len()]);
        for &index in &order {
            if filler.as_mut().is_some_and(|filler| filler.joins_last_bin(counts[index])) {
                values.pop();
            }
            code_of[index] = values.len() as u16;
            values.push(seen[index]);
        }
        if let Some(gap) = gap {
            code_of[gap] = values.len() as u16;
        }
        Some(Self::from_codes(
            indices.iter().map(|&index| code_of[usize::from(index)]),
            values,
            gap.is_some(),
        ))
    }

    fn binned(column: &[f64], sorted: &[Entry], max_bins: usize, has_gaps: bool) -> Self {
        let known = &sorted[..known_count(sorted, |entry| column[entry.position()].is_nan())];
        let runs = || known.chunk_by(|_, next| !next.starts_value());
        let mut filler = BinFiller::new(known.len(), runs().count(), max_bins);
        let (mut greatest, mut codes) = (Vec::new(), vec![u16::MAX; column.len()]);
        for run in runs() {
            if filler.joins_last_bin(run.len()) {
                greatest.pop();
            }
            run.iter().for_each(|entry| codes[entry.position()] = greatest.len() as u16);
            greatest.push(run[0].position());
        }
        let gap = greatest.len() as u16;
        let values = greatest.iter().map(|&row| column[row] + 0.0).collect();
        Self::from_codes(codes.iter().map(|&code| code.min(gap)), values, has_gaps)
    }

    fn from_codes(codes: impl Iterator<Item = u16>, values: Vec<f64>, has_gaps: bool) -> Self {
        let codes = if values.len() + usize::from(has_gaps) <= 256 {
            Codes::Bytes(codes.map(|code| code as u8).collect())
        } else {
            Codes::Words(codes.collect())
        };
        Self { codes, values, has_gaps }
    }
}

/// Shares ascending values among bins of about equal row counts. A very common value gets a bin
/// to itself, and the rest share the bins that remain.
pub(super) struct BinFiller {
    rows_left: usize,
    values_left: usize,
    bins_left: usize,
    room: usize,
}

impl BinFiller {
    pub fn new(rows: usize, values: usize, bins: usize) -> Self {
        Self { rows_left: rows, values_left: values, bins_left: bins, room: 0 }
    }

    /// Places the next value, which `count` rows have.
    pub fn joins_last_bin(&mut self, count: usize) -> bool {
        let joins =
            self.bins_left == 0 || (count < 2 * self.room && self.values_left > self.bins_left);
        if !joins {
            self.room = self.rows_left.div_ceil(self.bins_left);
            self.bins_left -= 1;
        }
        self.room = self.room.saturating_sub(count);
        self.rows_left -= count;
        self.values_left -= 1;
        joins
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
    let gap = high - low + 1.0;
    let index = |value: &f64| {
        ((if value - low < gap { value - low } else { gap }) + SHIFT).to_bits() as u16
    };
    let run = (0..gap as u16).map(|step| low + f64::from(step)).chain([f64::NAN]);
    Some((run.collect(), column.iter().map(index).collect()))
}

/// The distinct values in order of appearance and each row's index among them, if they are few.
fn index_values(column: &[f64]) -> Option<(Vec<f64>, Vec<u16>)> {
    let (mut seen, mut index_of) = (Vec::new(), FxHashMap::default());
    let mut indices = Vec::with_capacity(column.len());
    for &value in column {
        // One spelling each for zero and for NaN.
        let value = if value.is_nan() { f64::NAN } else { value + 0.0 };
        // The hash needs its low bits to vary, and a round number's are all 0.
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

/// Radix-sorts by the values as `f32`, then settles the few that it cannot tell apart.
pub(super) fn sort_rows(column: &[f64]) -> Vec<Entry> {
    let coarse = |value: f64| {
        let bits = (value as f32 + 0.0).to_bits();
        if value.is_nan() {
            u32::MAX
        } else {
            bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)
        }
    };
    let mut pairs: Vec<u64> =
        column.iter().zip(0..).map(|(&value, row)| radix::pack(coarse(value), row)).collect();
    radix::sort(&mut pairs, u32::MAX, &mut Vec::new());
    let value = |pair: u64| column[pair as u32 as usize] + 0.0;
    let mut sorted = Vec::with_capacity(column.len());
    for run in pairs.chunk_by_mut(|&a, &b| radix::key(a) == radix::key(b)) {
        let is_known = radix::key(run[0]) != u32::MAX;
        if is_known && run.len() > 1 {
            run.sort_by(|&a, &b| value(a).total_cmp(&value(b)));
        }
        sorted.push(Entry::new(run[0] as u32, true));
        sorted.extend(
            run.windows(2)
                .map(|two| Entry::new(two[1] as u32, is_known && value(two[0]) != value(two[1]))),
        );
    }
    sorted
}

fn ranks(sorted: &[Entry]) -> Vec<u32> {
    let (mut ranks, mut values) = (vec![0; sorted.len()], 0);
    for entry in sorted {
        values += u32::from(entry.starts_value());
        ranks[entry.position()] = values - 1;
    }
    ranks
}
