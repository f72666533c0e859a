//! Groups neighbouring values into bins that hold about equally many rows.

/// Data with fewer rows is presorted whole.
pub(crate) const FEWEST_ROWS_BUCKETED: usize = 1 << 18;

/// For ascending values with these row counts, whether each starts a new bin, of at most `bins`.
/// A value with more rows than a bin should hold gets one to itself, wherever it lies, and the
/// other values share the remaining bins about equally.
pub(crate) fn bin_starts(counts: &[usize], bins: usize) -> Vec<bool> {
    // Setting common values aside lowers a bin's share of the rest, which can make more of them common.
    let (mut rows_left, mut common_left, mut most) = (counts.iter().sum::<usize>(), 0, usize::MAX);
    while common_left < bins && rows_left.div_ceil(bins - common_left) < most {
        most = rows_left.div_ceil(bins - common_left);
        common_left = counts.iter().filter(|&&count| count > most).count();
        rows_left = counts.iter().filter(|&&count| count <= most).sum();
    }
    let is_common = |at: usize| counts[at] > most;
    let starts_run = |at: usize| !is_common(at) && (at == 0 || is_common(at - 1));
    let mut runs_left = (0..counts.len()).filter(|&at| starts_run(at)).count();
    let (mut bins_left, mut room) = (bins, 0);
    let place = |(at, &count): (usize, &usize)| {
        // Bins are kept back for the common values to come, and for each run of others after one.
        let spare = bins_left.saturating_sub(common_left);
        let starts = is_common(at)
            || counts.len() - at <= bins_left
            || if starts_run(at) { spare > 0 } else { spare > runs_left && count >= 2 * room };
        runs_left -= usize::from(starts_run(at));
        bins_left -= usize::from(starts);
        if is_common(at) {
            common_left -= 1;
        } else {
            room =
                if starts { rows_left.div_ceil(spare.max(1)) } else { room }.saturating_sub(count);
            rows_left -= count;
        }
        starts
    };
    counts.iter().enumerate().map(place).collect()
}

/// Each row's bucket, a missing value's being one past the last, and the number of buckets.
pub(crate) fn assign_buckets(column: &[f64]) -> (Vec<u16>, usize) {
    const BUCKETS: usize = 1024;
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
    let occupied: Vec<_> =
        known.iter().map(|&count| count as usize).filter(|&count| count > 0).collect();
    let mut starts = bin_starts(&occupied, BUCKETS).into_iter();
    let (mut bucket_of, mut buckets) = (Vec::with_capacity(counts.len()), 0_u16);
    for &count in known {
        buckets += u16::from(count > 0 && starts.next() == Some(true));
        bucket_of.push(buckets.saturating_sub(1));
    }
    bucket_of.push(buckets);
    codes.iter_mut().for_each(|code| *code = bucket_of[usize::from(*code)]);
    (codes, buckets.into())
}

/// The bound costs the square of the number of classes.
pub(crate) const MOST_CLASSES_BUCKETED: usize = 8;

#[cfg(test)]
mod tests {
    use super::*;

    /// How many values each bin has.
    fn widths(counts: &[usize], bins: usize) -> Vec<usize> {
        bin_starts(counts, bins).chunk_by(|_, starts| !starts).map(<[_]>::len).collect()
    }

    #[test]
    fn a_common_value_takes_one_bin_wherever_it_lies() {
        let with_common_at = |at| {
            let mut counts = vec![1; 28];
            counts.insert(at, 970);
            widths(&counts, 8)
        };
        assert_eq!(with_common_at(0), [1, 4, 4, 4, 4, 4, 4, 4]);
        assert_eq!(with_common_at(12), [4, 4, 4, 1, 4, 4, 4, 4]);
        assert_eq!(with_common_at(28), [4, 4, 4, 4, 4, 4, 4, 1]);
        assert_eq!(with_common_at(27).last_chunk(), Some(&[1, 1]));
    }

    #[test]
    fn every_bin_is_used_and_no_more() {
        for (values, bins) in (1..40).flat_map(|values| (2..12).map(move |bins| (values, bins))) {
            let counts: Vec<usize> = (0..values).map(|at| 1 << (at * values % 11)).collect();
            assert!(bin_starts(&counts, bins)[0]);
            assert_eq!(widths(&counts, bins).len(), bins.min(values), "{counts:?} {bins}");
        }
    }
}
