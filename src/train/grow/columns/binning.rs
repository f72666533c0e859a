//! Groups neighbouring values into bins that hold about equally many rows.

/// Data with fewer rows is presorted whole. Tests lower this to reach the code with little data.
pub(crate) const FEWEST_ROWS_BUCKETED: usize = if cfg!(test) { 6000 } else { 1 << 18 };

/// Shares ascending values among bins of about equal row counts. A very common value gets a bin
/// to itself, and the rest share the bins that remain.
pub(crate) struct BinFiller {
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

/// Each row's bucket, a missing value's being one past the last, and the number of buckets.
pub(crate) fn assign_buckets(column: &[f64]) -> (Vec<u16>, usize) {
    const BUCKETS: usize = FEWEST_ROWS_BUCKETED / 256;
    const MISSING: u16 = u16::MAX;
    // Equal steps across the bulk of the values, which are then joined into buckets of equal
    // counts.
    let mut sample: Vec<f64> =
        column.iter().step_by(64).copied().filter(|x| x.is_finite()).collect();
    sample.sort_unstable_by(f64::total_cmp);
    let bulk = &sample[sample.len() / 1000..sample.len() - sample.len() / 1000];
    let (low, high) = (bulk.first().copied().unwrap_or(0.0), bulk.last().copied().unwrap_or(0.0));
    let scale = (f64::from(MISSING) / (high - low)).clamp(f64::MIN_POSITIVE, f64::MAX);
    let step =
        |&x: &f64| if x.is_nan() { MISSING } else { (((x - low) * scale) as u16).min(MISSING - 1) };
    let mut codes: Vec<u16> = column.iter().map(step).collect();
    let mut counts = vec![0_u32; usize::from(MISSING) + 1];
    codes.iter().for_each(|&step| counts[usize::from(step)] += 1);
    let known = &counts[..usize::from(MISSING)];
    let rows = known.iter().map(|&count| count as usize).sum();
    let mut filler =
        BinFiller::new(rows, known.iter().filter(|&&count| count > 0).count(), BUCKETS);
    let (mut bucket_of, mut buckets) = (Vec::with_capacity(counts.len()), 0_u16);
    for &count in known {
        buckets += u16::from(count > 0 && !filler.joins_last_bin(count as usize));
        bucket_of.push(buckets.saturating_sub(1));
    }
    bucket_of.push(buckets);
    codes.iter_mut().for_each(|code| *code = bucket_of[usize::from(*code)]);
    (codes, buckets.into())
}

/// The bound costs the square of the number of classes.
pub(crate) const MOST_CLASSES_BUCKETED: usize = 8;
