//! What each row adds to a node's sums, and how good a leaf with those sums is.
//!
//! The sums are integers, so they are exact in any order and one histogram can be subtracted from
//! another. They only choose the splits: leaf values are computed afterwards, in floats.

/// Four sums, which one vector instruction adds.
pub(super) type Lanes = [i32; 4];

/// The first `Lanes` of a row or node holds its weight, its size as `min_samples_leaf` counts it,
/// and its value if that is a scalar. Any further `Lanes` hold a vector of values.
pub(super) const WEIGHT: usize = 0;
pub(super) const SIZE: usize = 1;
pub(super) const VALUE: usize = 2;

/// What the rows add up to at most. It leaves room for each row's weight to be rounded up.
const FULL_SCALE: f64 = (1 << 30) as f64;

/// How a leaf is scored from its weight w and its summed values v. Higher is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::train::sized) enum Score {
    /// (1 − β) v²/w + β |v|, where β is `accuracy_share`. For a number, that is the fall in squared
    /// error. For two classes as ±1, it mixes Gini with the count of correct predictions.
    Scalar { accuracy_share: f64 },
    /// (1 − β) Σv²/w + β max v: the same for more classes, or for the options of a choice.
    Vector { accuracy_share: f64 },
    /// v²/(w + `l2`), where v is a gradient and w its Hessian.
    ScalarNewton { l2: f64 },
    /// The sum of that over a gradient and a Hessian for each class.
    VectorNewton { l2: f64 },
}

/// Every row's part in the sums.
pub(in crate::train::sized) struct Targets {
    pub(super) score: Score,
    /// How many `Lanes` a node's sums take.
    pub(super) stride: usize,
    /// The integer that a weight or a value of 1 becomes.
    pub(super) unit: f64,
    /// The same for sizes. It is a power of two, so whole sizes stay exact.
    pub(super) size_unit: f64,
    pub(super) heads: Vec<Lanes>,
    /// The rows' vectors, as the `Lanes` that are not all zero, each with its place in the sums.
    entries: Vec<(u32, Lanes)>,
    /// Where each row starts in `entries`, and where the last one ends. Empty for scalars.
    starts: Vec<usize>,
}

impl Targets {
    /// No rows yet. Each will have `width` values. No weight or value may add up, in absolute
    /// terms, to more than `bound`, nor the sizes to more than `size`.
    pub fn new(score: Score, width: usize, bound: f64, size: f64) -> Self {
        let is_scalar = matches!(score, Score::Scalar { .. } | Score::ScalarNewton { .. });
        Self {
            score,
            stride: if is_scalar { 1 } else { 1 + width.div_ceil(4) },
            unit: FULL_SCALE / bound,
            size_unit: libm::exp2(libm::log2(FULL_SCALE / size.max(1.0)).floor()),
            heads: Vec::new(),
            entries: Vec::new(),
            starts: if is_scalar { Vec::new() } else { vec![0] },
        }
    }

    /// Adds a row of a scalar. Here and below, values are already weighted.
    #[inline]
    pub fn push_scalar(&mut self, size: f64, weight: f64, value: f64) {
        let [weight, size, value] = [weight * self.unit, size * self.size_unit, value * self.unit];
        self.heads.push([(weight as i32).max(1), size as i32, value as i32, 0]);
    }

    /// Adds a row under [`Score::Vector`].
    pub fn push_vector(&mut self, size: f64, weight: f64, values: &[f64]) {
        for (place, four) in (1..).zip(values.chunks(4)) {
            if four.iter().any(|&value| value != 0.0) {
                let lane =
                    |lane| four.get(lane).map_or(0, |value: &f64| (value * self.unit) as i32);
                self.entries.push((place, std::array::from_fn(lane)));
            }
        }
        self.starts.push(self.entries.len());
        self.push_scalar(size, weight, 0.0);
    }

    /// Adds a row under [`Score::VectorNewton`]: some classes, each with its gradient and Hessian.
    #[inline]
    pub fn push_pairs(
        &mut self,
        size: f64,
        weight: f64,
        pairs: impl Iterator<Item = (usize, [f64; 2])>,
    ) {
        for (class, pair) in pairs {
            let ([gradient, hessian], odd) =
                (pair.map(|part| (part * self.unit) as i32), (class % 2) as i32);
            let lanes = [gradient * (1 - odd), hessian * (1 - odd), gradient * odd, hessian * odd];
            self.entries.push((1 + class as u32 / 2, lanes));
        }
        self.starts.push(self.entries.len());
        self.push_scalar(size, weight, 0.0);
    }

    pub fn len(&self) -> usize {
        self.heads.len()
    }

    /// A row's vector. Not for scalars.
    #[inline]
    pub(super) fn entries(&self, row: usize) -> &[(u32, Lanes)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    #[inline]
    pub(super) fn add_row(&self, row: usize, sums: &mut [Lanes]) {
        add(&mut sums[0], self.heads[row]);
        if sums.len() > 1 {
            for &(place, lanes) in self.entries(row) {
                add(&mut sums[place as usize], lanes);
            }
        }
    }

    pub(super) fn sum(&self, rows: &[u32]) -> Box<[Lanes]> {
        if self.stride == 1 {
            let mut head = [0; 4];
            rows.iter().for_each(|&row| add(&mut head, self.heads[row as usize]));
            return Box::new([head]);
        }
        let mut sums = vec![[0; 4]; self.stride];
        rows.iter().for_each(|&row| self.add_row(row as usize, &mut sums));
        sums.into()
    }

    /// Where the sums keep one output's value and the weight behind it, as flat positions.
    pub(super) fn value_and_weight(&self, output: usize) -> [usize; 2] {
        match self.score {
            Score::Scalar { .. } | Score::ScalarNewton { .. } => [VALUE, WEIGHT],
            Score::Vector { .. } => [4 + output, WEIGHT],
            Score::VectorNewton { .. } => [4 + 2 * output, 5 + 2 * output],
        }
    }

    #[inline]
    pub(super) fn leaf_score(&self, sums: &[Lanes]) -> f64 {
        let weight = f64::from(sums[0][WEIGHT].max(1));
        match self.score {
            Score::Scalar { accuracy_share } => {
                let value = f64::from(sums[0][VALUE]);
                (1.0 - accuracy_share) * value * value / weight + accuracy_share * value.abs()
            }
            Score::Vector { accuracy_share } => {
                let (mut squares, mut greatest) = ([0.0; 4], [0; 4]);
                for lanes in &sums[1..] {
                    for lane in 0..4 {
                        squares[lane] += f64::from(lanes[lane]) * f64::from(lanes[lane]);
                        greatest[lane] = greatest[lane].max(lanes[lane]);
                    }
                }
                let greatest = f64::from(greatest.into_iter().fold(0, i32::max));
                (1.0 - accuracy_share) * squares.iter().sum::<f64>() / weight
                    + accuracy_share * greatest
            }
            Score::ScalarNewton { l2 } => {
                let value = f64::from(sums[0][VALUE]);
                value * value / (weight + self.ridge(l2))
            }
            Score::VectorNewton { l2 } => {
                let (l2, mut scores) = (self.ridge(l2), [0.0; 2]);
                for lanes in &sums[1..] {
                    let [g0, h0, g1, h1] = lanes.map(f64::from);
                    scores = [scores[0] + g0 * g0 / (h0 + l2), scores[1] + g1 * g1 / (h1 + l2)];
                }
                scores[0] + scores[1]
            }
        }
    }

    /// `l2` in the sums' units. It is never 0, since some Hessians are.
    #[inline]
    pub(super) fn ridge(&self, l2: f64) -> f64 {
        (l2 * self.unit).max(1.0)
    }
}

#[inline]
pub(super) fn add(sums: &mut Lanes, other: Lanes) {
    *sums = [sums[0] + other[0], sums[1] + other[1], sums[2] + other[2], sums[3] + other[3]];
}

#[inline]
pub(super) fn add_all(sums: &mut [Lanes], other: &[Lanes]) {
    sums.iter_mut().zip(other).for_each(|(sums, other)| add(sums, *other));
}

#[inline]
pub(super) fn subtract_all(sums: &mut [Lanes], other: &[Lanes]) {
    let pairs = sums.as_flattened_mut().iter_mut().zip(other.as_flattened());
    pairs.for_each(|(sum, other)| *sum -= other);
}
