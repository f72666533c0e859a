use super::keys::ROWS;
use super::sliced::{GROUP, LEAVES, Leaves};

/// Adds a group's values to each row's scores, one tree after another. Each tree's values start at
/// its place in `starts`, and at least [`LEAVES`] values follow any of those.
#[inline]
pub(crate) fn add<T: Copy + ::core::ops::AddAssign, const WIDTH: usize>(
    values: &[[T; WIDTH]],
    starts: &[usize; GROUP],
    leaves: &[Leaves; GROUP],
    scores: &mut [[T; WIDTH]; ROWS],
) -> Option<()> {
    let of_tree = |tree: usize| values.get(starts[tree]..)?.first_chunk::<LEAVES>();
    let trees: [_; GROUP] = [of_tree(0)?, of_tree(1)?, of_tree(2)?, of_tree(3)?];
    for (position, scores) in scores.iter_mut().enumerate() {
        let mut sums = *scores;
        for (values, leaves) in trees.iter().zip(leaves) {
            for (sum, &value) in sums.iter_mut().zip(&values[usize::from(leaves[position])]) {
                *sum += value;
            }
        }
        *scores = sums;
    }
    Some(())
}
