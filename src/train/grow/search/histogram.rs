//! A node's histogram of one column: the target's sums for each bin.

use super::node::NodeRows;
use super::sparse::SparseHistogram;
use crate::data::ColumnId;
use crate::train::grow::columns::{Codes, EncodedColumn, NARROW, Sample, SortedEntry, Sorter};
use crate::train::grow::criterion::SumLayout;

/// A histogram and the list of its occupied bins. Every other bin is always zero, so a small node
/// pays for its own rows only, and nothing is ever sorted.
pub(crate) struct Histogram {
    layout: SumLayout,
    sums: Vec<f64>,
    /// Empty where sizes are weights, or are not needed.
    sizes: Vec<f64>,
    /// The occupied bins in order of value, the missing values' last.
    bins: Vec<u32>,
    has_missing: bool,
    /// Each bin's value, for a column without codes. Otherwise the encoding has them.
    values: Vec<f64>,
    /// A bit per occupied bin, while filling.
    occupied: [u64; NARROW / 64],
}

impl Default for Histogram {
    fn default() -> Self {
        Self {
            layout: SumLayout::default(),
            sums: vec![0.0; 2 * NARROW],
            sizes: Vec::new(),
            bins: Vec::new(),
            has_missing: false,
            values: Vec::new(),
            occupied: [0; NARROW / 64],
        }
    }
}

/// A filled histogram.
#[derive(Clone, Copy)]
pub(crate) struct Bins<'a> {
    pub layout: SumLayout,
    /// The occupied bins in order of value, the missing values' last.
    pub occupied: &'a [u32],
    pub has_missing: bool,
    pub sums: &'a [f64],
    /// Empty where sizes are weights, or are not needed.
    pub sizes: &'a [f64],
    pub values: &'a [f64],
}

impl<'a> Bins<'a> {
    /// The occupied bins of known values, ascending.
    #[inline]
    pub fn known(&self) -> &'a [u32] {
        &self.occupied[..self.occupied.len() - usize::from(self.has_missing)]
    }

    pub fn missing(&self) -> Option<u32> {
        self.occupied.last().copied().filter(|_| self.has_missing)
    }

    #[inline]
    pub fn sums(&self, bin: u32) -> &'a [f64] {
        let stride = self.layout.stride();
        &self.sums[bin as usize * stride..][..stride]
    }

    #[inline]
    pub fn weight(&self, bin: u32) -> f64 {
        self.layout.weight(self.sums(bin))
    }

    /// What the bin counts towards `min_samples_leaf`.
    #[inline]
    pub fn size(&self, bin: u32) -> f64 {
        self.sizes.get(bin as usize).copied().unwrap_or_else(|| self.weight(bin))
    }

    /// A known bin's value or level.
    #[inline]
    pub fn value(&self, bin: u32) -> f64 {
        self.values[bin as usize]
    }
}

impl Histogram {
    /// The most histograms that one pass over the rows fills.
    pub const FEW: usize = 4;

    #[inline]
    pub fn bins<'a>(&'a self, encoded: &'a EncodedColumn) -> Bins<'a> {
        let values = if self.values.is_empty() { &encoded.values } else { &self.values };
        let Self { layout, has_missing, .. } = *self;
        Bins {
            layout,
            occupied: &self.bins,
            has_missing,
            sums: &self.sums,
            sizes: &self.sizes,
            values,
        }
    }

    #[inline]
    fn reset(&mut self, layout: SumLayout, bin_count: usize) {
        match self.layout.stride() {
            2 => self
                .bins
                .iter()
                .for_each(|&bin| self.sums.as_chunks_mut().0[bin as usize] = [0.0; 2]),
            stride => match self.bins.last() {
                Some(&last) if (last as usize) < 4 * self.bins.len() => {
                    self.sums[..(last as usize + 1) * stride].fill(0.0)
                }
                _ => self
                    .bins
                    .iter()
                    .for_each(|&bin| self.sums[bin as usize * stride..][..stride].fill(0.0)),
            },
        }
        self.bins.clear();
        self.sizes.clear();
        self.values.clear();
        self.layout = layout;
        if self.sums.len() < bin_count * layout.stride() {
            self.sums.resize(bin_count * layout.stride(), 0.0);
        }
    }

    /// As [`Self::fill`], for up to [`Self::FEW`] columns.
    #[inline]
    pub fn fill_few<C: Copy + Into<usize>>(
        histograms: &mut [Self],
        node: &NodeRows,
        columns: &[(&[C], &EncodedColumn)],
    ) {
        fn first<const N: usize>(histograms: &mut [Histogram]) -> &mut [Histogram; N] {
            histograms.first_chunk_mut().expect("each column has a histogram")
        }
        match *columns {
            [] => {}
            [a] => Self::fill(first(histograms), node, [a]),
            [a, b] => Self::fill(first(histograms), node, [a, b]),
            [a, b, c] => Self::fill(first(histograms), node, [a, b, c]),
            [a, b, c, d, ..] => Self::fill(first(histograms), node, [a, b, c, d]),
        }
    }

    /// Fills a histogram for each of `N` narrow columns in one pass over the rows. Adding to a bin
    /// must wait for the last addition to it, and the other columns' work fills that wait.
    #[inline]
    pub fn fill<C: Copy + Into<usize>, const N: usize>(
        histograms: &mut [Self; N],
        node: &NodeRows,
        columns: [(&[C], &EncodedColumn); N],
    ) {
        let counts =
            columns.map(|(_, encoded)| encoded.values.len() + usize::from(encoded.has_missing));
        for (histogram, count) in histograms.iter_mut().zip(counts) {
            histogram.reset(node.summary.layout, count);
        }
        let codes = columns.map(|(codes, _)| codes);
        let stride = node.summary.layout.stride();
        // Marking each row's bin costs about as much as looking at two sums.
        if counts.iter().sum::<usize>() * stride <= 2 * N * node.samples.len() {
            Self::add_rows::<C, N, false>(histograms, node, codes);
            histograms.iter_mut().zip(counts).for_each(|(histogram, count)| {
                list_occupied(&histogram.sums[..count * stride], stride, &mut histogram.bins)
            });
        } else {
            let words = Self::add_rows::<C, N, true>(histograms, node, codes);
            histograms
                .iter_mut()
                .zip(words)
                .for_each(|(histogram, words)| histogram.list_by_bits(words));
        }
        for ((histogram, (codes, encoded)), count) in histograms.iter_mut().zip(columns).zip(counts)
        {
            histogram.has_missing = encoded.includes_missing(&histogram.bins);
            if node.counts_sizes {
                histogram.sizes.resize(count, 0.0);
                node.samples.iter().for_each(|s| {
                    histogram.sizes[codes[s.row as usize].into()] += f64::from(s.size)
                });
            }
        }
    }

    /// Returns, if it `MARKS` bins, a bit for each word of `occupied` that is not 0.
    #[inline(never)]
    fn add_rows<C: Copy + Into<usize>, const N: usize, const MARKS: bool>(
        histograms: &mut [Self; N],
        node: &NodeRows,
        codes: [&[C]; N],
    ) -> [u64; N] {
        let mut words = [0; N];
        let mut mark = |column: usize, occupied: &mut [u64; NARROW / 64], code: usize| {
            if MARKS {
                occupied[code % NARROW / 64] |= 1 << (code % 64);
                // Byte codes use only four words, which are cheaper to scan afterwards.
                words[column] |= if size_of::<C>() == 1 { 0 } else { 1 << (code % NARROW / 64) };
            }
        };
        let codes = codes.map(|column| &column[..codes[0].len()]);
        let codes_of = |sample: &Sample| codes.map(|column| column[sample.row as usize].into());
        let stride = node.summary.layout.stride();
        if stride == 2 {
            let parts = histograms.each_mut().map(|histogram| {
                (&mut histogram.sums.as_chunks_mut::<2>().0[..NARROW], &mut histogram.occupied)
            });
            for (sample, &pair) in node.samples.iter().zip(&node.summary.pairs) {
                for (column, code) in codes_of(sample).into_iter().enumerate() {
                    let bin = &mut parts[column].0[code % NARROW];
                    *bin = [bin[0] + pair[0], bin[1] + pair[1]];
                    mark(column, parts[column].1, code);
                }
            }
        } else {
            let parts = histograms
                .each_mut()
                .map(|histogram| (histogram.sums.as_mut_slice(), &mut histogram.occupied));
            for (sample, &slot) in node.samples.iter().zip(&node.summary.slots) {
                let weight = sample.weight;
                for (column, code) in codes_of(sample).into_iter().enumerate() {
                    parts[column].0[code * stride + slot as usize] += weight;
                    mark(column, parts[column].1, code);
                }
            }
        }
        if MARKS && size_of::<C>() == 1 {
            return histograms.each_ref().map(|histogram| {
                (0..4).map(|word| u64::from(histogram.occupied[word] != 0) << word).sum()
            });
        }
        words
    }

    #[inline]
    fn list_by_bits(&mut self, mut words: u64) {
        while words != 0 {
            let index = words.trailing_zeros();
            words &= words - 1;
            let mut word = std::mem::take(&mut self.occupied[index as usize]);
            // Four at a time, of which some may be surplus, so that the loop's end is predictable.
            while word != 0 {
                let mut listed = self.bins.len();
                self.bins.extend_from_slice(&[(); 4].map(|()| {
                    let bin = index * 64 + word.trailing_zeros();
                    listed += usize::from(word != 0);
                    word &= word.wrapping_sub(1);
                    bin
                }));
                self.bins.truncate(listed);
            }
        }
    }

    /// Fills the histogram from a sparse column's tally: the usual value has what the others leave.
    pub fn fill_from_tally(
        &mut self,
        node: &NodeRows,
        tally: SparseHistogram,
        encoded: &EncodedColumn,
    ) {
        let (layout, stride) = (node.summary.layout, node.summary.layout.stride());
        self.reset(layout, tally.sums.len() / stride);
        let sums = &mut self.sums[..tally.sums.len()];
        sums.copy_from_slice(tally.sums);
        self.sizes.extend_from_slice(tally.sizes);
        if tally.unusual_samples < node.samples.len() {
            for (slot, total) in node.summary.totals.iter().enumerate() {
                let others: f64 = tally.sums[slot..].iter().step_by(stride).sum();
                sums[tally.usual * stride + slot] = total - others;
            }
            if let Some(size) = self.sizes.get_mut(tally.usual) {
                *size = node.summary.stats.rows - tally.sizes.iter().sum::<f64>();
            }
        }
        list_occupied(sums, stride, &mut self.bins);
        self.has_missing = encoded.includes_missing(&self.bins);
    }

    /// Fills the histogram from a column's sorted samples, with a bin per value in the node.
    pub fn fill_from_sorted(
        &mut self,
        node: &NodeRows,
        sorted: &[SortedEntry],
        value_of: impl Fn(SortedEntry) -> f64,
    ) {
        let runs = || sorted.chunk_by(|_, next| !next.starts_value());
        let layout = node.summary.layout;
        self.reset(layout, runs().count());
        for ((run, sums), bin) in runs().zip(self.sums.chunks_exact_mut(layout.stride())).zip(0..) {
            run.iter().for_each(|entry| node.summary.add(node.samples, entry.position(), sums));
            if node.counts_sizes {
                self.sizes.push(run.iter().map(|entry| node.size_at(entry.position())).sum());
            }
            self.bins.push(bin);
            self.values.push(value_of(run[0]));
        }
        self.has_missing = self.values.last().is_some_and(|value| value.is_nan());
    }
}

/// Lists the bins that have a sum other than 0.
#[inline]
pub(crate) fn list_occupied(sums: &[f64], stride: usize, bins: &mut Vec<u32>) {
    bins.resize(sums.len() / stride, 0);
    let mut listed = 0;
    let mut list = |(sums, bin): (&[f64], u32)| {
        bins[listed] = bin;
        listed += usize::from(sums.iter().fold(0, |bits, sum| bits | sum.to_bits()) != 0);
    };
    match stride {
        2 => sums.chunks_exact(2).zip(0..).for_each(&mut list),
        _ => sums.chunks_exact(stride).zip(0..).for_each(&mut list),
    }
    bins.truncate(listed);
}

impl<'a> NodeRows<'a> {
    /// The column's values in the node, each with the sums of its rows.
    #[inline]
    pub fn histogram<'t>(
        &self,
        column: ColumnId,
        histogram: &'t mut Histogram,
        sorter: &mut Sorter,
    ) -> Bins<'t>
    where
        'a: 't,
    {
        let encoded = self.encoded(column);
        if let Some(tally) = self.tally(column) {
            histogram.fill_from_tally(self, tally, encoded);
            return histogram.bins(encoded);
        }
        match &encoded.codes {
            Codes::Bytes(codes) => {
                Histogram::fill(std::array::from_mut(histogram), self, [(codes, encoded)])
            }
            Codes::Words(codes) => {
                Histogram::fill(std::array::from_mut(histogram), self, [(codes, encoded)])
            }
            _ => histogram.fill_from_sorted(self, self.sorted(column, sorter), |e| {
                self.value_at(column, e.position())
            }),
        }
        histogram.bins(encoded)
    }
}
