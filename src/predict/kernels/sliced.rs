use super::keys::{Cell, Key, ROWS};
use super::masks::{
    Column, EMPTY, FULL, LANES, Mask, combine, one_mask_at_a_time, take, test_columns, transpose,
};

/// A tree's leaves are numbered by a byte.
pub(crate) const LEAVES: usize = 256;
/// How many trees are handed over together, so that a score can stay in a register for them all.
pub(crate) const GROUP: usize = 4;

/// A tree is a list of forks. All rows start at leaf 0, and fork `n` makes leaf `n + 1`: of the rows
/// at the fork's leaf, it takes those that are in either of its two masks. The second is empty or
/// holds missing values.
pub(crate) type Fork = (u8, u16, u16);

/// For one tree, the leaf of each row of a block, at that row's place in [`POSITIONS`].
pub(crate) type Leaves = [u8; ROWS];

pub(crate) const POSITIONS: [u8; ROWS] = {
    let (mut positions, mut row) = ([0; ROWS], 0);
    while row < ROWS {
        let (bit, lane) = (row / LANES, row % LANES);
        positions[row] = (bit % 8 * (ROWS / 8) + lane * size_of::<Key>() + bit / 8) as u8;
        row += 1;
    }
    positions
};

/// Each list is read from front to back, once for each block.
#[derive(Clone, Copy)]
pub(crate) struct Tables<'a> {
    /// How many columns and groups each stage has. A stage's masks fit in memory together.
    pub(crate) stages: &'a [(usize, usize)],
    pub(crate) columns: &'a [Column],
    pub(crate) bounds: &'a [Cell],
    pub(crate) sets: &'a [Key],
    /// How many trees each group has.
    pub(crate) groups: &'a [u8],
    /// How many forks each tree has.
    pub(crate) trees: &'a [u8],
    pub(crate) forks: &'a [Fork],
}

/// Sends a block down every tree, and calls `visit` with the number and the leaves of each group.
/// The first of `masks` must be empty, and there must be [`LEAVES`] more than any stage has.
#[inline(always)]
pub(crate) fn run(
    mut tables: Tables<'_>,
    read: impl Fn(usize, &mut [Cell; ROWS]) -> Option<()>,
    masks: &mut [Mask],
    mut visit: impl FnMut(usize, &[Leaves; GROUP]) -> Option<()>,
) -> Option<()> {
    let (masks, at_leaf) = masks.split_last_chunk_mut()?;
    let (mut leaves, mut numbers) = ([[0; ROWS]; GROUP], 0..usize::MAX);
    for &(columns, groups) in tables.stages {
        let columns = take(&mut tables.columns, columns)?;
        let has_missing =
            test_columns(columns, (&mut tables.bounds, &mut tables.sets), &read, masks)?;
        for &trees in take(&mut tables.groups, groups)? {
            for (leaves, &forks) in leaves.iter_mut().zip(take(&mut tables.trees, trees.into())?) {
                let forks = take(&mut tables.forks, forks.into())?;
                if has_missing {
                    route::<true>(forks, masks, at_leaf)?;
                } else {
                    route::<false>(forks, masks, at_leaf)?;
                }
                number_leaves(at_leaf.get_mut(..=forks.len())?, leaves)?;
            }
            visit(numbers.next()?, &leaves)?;
        }
    }
    Some(())
}

/// Finds the rows at each leaf of a tree.
#[inline]
fn route<const HAS_MISSING: bool>(
    forks: &[Fork],
    masks: &[Mask],
    at_leaf: &mut [Mask; LEAVES],
) -> Option<()> {
    at_leaf[0] = FULL;
    for (&(from, known, missing), new) in forks.iter().zip(1..LEAVES) {
        let mut test = *masks.get(usize::from(known))?;
        if HAS_MISSING {
            test = combine(test, masks.get(usize::from(missing))?, |a, b| a | b);
        }
        let here = &mut at_leaf[usize::from(from)];
        let taken = combine(test, here, |test, here| test & here);
        *here = combine(*here, &taken, |here, taken| here ^ taken);
        at_leaf[new] = taken;
    }
    Some(())
}

/// Turns the rows at each leaf into the leaf of each row.
///
/// The rows whose leaf has the highest bit are those of the upper half of the leaves. Merging that
/// half into the lower one does the same for the next bit.
#[inline]
fn number_leaves(at_leaf: &mut [Mask], leaves: &mut Leaves) -> Option<()> {
    let (mut with_bit, mut rest) = ([EMPTY; 8], at_leaf);
    for (bit, with_bit) in with_bit.iter_mut().enumerate().rev() {
        let (lower, upper) = rest.split_at_mut_checked(rest.len().min(1 << bit))?;
        let mut rows = EMPTY;
        for (low, high) in lower.iter_mut().zip(&*upper) {
            one_mask_at_a_time();
            rows = combine(rows, high, |a, b| a | b);
            *low = combine(*low, high, |a, b| a | b);
        }
        (*with_bit, rest) = (rows, lower);
    }
    transpose(&mut with_bit);
    for (bytes, word) in leaves.chunks_exact_mut(size_of::<Key>()).zip(with_bit.as_flattened()) {
        bytes.copy_from_slice(&word.to_le_bytes());
    }
    Some(())
}
