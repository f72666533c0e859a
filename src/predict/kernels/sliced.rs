use super::keys::{Key, ROWS};

const WORDS: usize = ROWS / 64;

/// A set of a block's rows. Row `r` is bit `r / 32` of byte `r % 32`.
pub(crate) type Mask = [u64; WORDS];
pub(crate) const EMPTY: Mask = [0; WORDS];

/// The depth at which a leaf's path still fits in a byte.
pub(crate) const DEEPEST: usize = 8;

/// The position of the rows that reach a fork, and two masks. Rows that are in exactly one of
/// those take the second child.
pub(crate) type Fork = (u16, u16, u16);

/// The rows that reach each node of a tree. The children of fork `n` are at `2n + 2` and `2n + 3`.
pub(crate) type Reach = [Mask; 2 << DEEPEST];

/// Rows that search together, so that the processor waits for none of them.
const ABREAST: usize = 8;

#[inline(always)]
fn combine(a: &Mask, b: &Mask, operator: impl Fn(u64, u64) -> u64) -> Mask {
    [operator(a[0], b[0]), operator(a[1], b[1]), operator(a[2], b[2]), operator(a[3], b[3])]
}

/// Answers every question of every tree for a block of rows.
///
/// Each of `columns` has a count of bounds, stored in `bounds` as a perfect search tree in heap
/// order. After one empty mask, each column gets a spare mask and then, for each of its bounds, the
/// rows above it. The remaining masks are sums: each of `sums` flips its first mask by its second.
#[inline(always)]
pub(crate) fn slice(
    columns: &[(u16, u16)],
    mut bounds: &[Key],
    sums: &[(u16, u16)],
    key: impl Fn(usize, usize) -> Option<Key>,
    masks: &mut [Mask],
) -> Option<()> {
    masks.fill(EMPTY);
    let mut rest = masks.get_mut(1..)?;
    for &(column, count) in columns {
        let depth = u16::BITS - count.leading_zeros();
        let (heap, by_rank);
        (heap, bounds) = bounds.split_at_checked(1 << depth)?;
        (by_rank, rest) = rest.split_at_mut_checked(usize::from(count) + 1)?;
        for group in 0..ROWS / ABREAST {
            let (mut keys, mut places) = ([0; ABREAST], [1; ABREAST]);
            for (lane, slot) in keys.iter_mut().enumerate() {
                *slot = key(group * ABREAST + lane, usize::from(column))?;
            }
            for _ in 0..depth {
                for (at, key) in places.iter_mut().zip(&keys) {
                    *at = 2 * *at + usize::from(key > heap.get(*at)?);
                }
            }
            for (lane, at) in places.iter().enumerate() {
                by_rank.get_mut(at - heap.len())?[group % WORDS] |=
                    1 << (group / WORDS) << (8 * lane);
            }
        }
        let mut above = EMPTY;
        for mask in by_rank.iter_mut().rev() {
            above = combine(&above, mask, |a, b| a | b);
            *mask = above;
        }
    }
    for &(sum, part) in sums {
        let part = *masks.get(usize::from(part))?;
        let sum = masks.get_mut(usize::from(sum))?;
        *sum = combine(sum, &part, |a, b| a ^ b);
    }
    Some(())
}

/// Sends a block down one tree, which has `widths[d]` forks at depth `d`, and takes those from the
/// front of `forks`. Bit `d` of a row's path says whether it took a second child at depth `d`.
#[inline(always)]
pub(crate) fn route(
    widths: &[u8; DEEPEST],
    forks: &mut &[Fork],
    masks: &[Mask],
    reach: &mut Reach,
    paths: &mut [u8; ROWS],
) -> Option<()> {
    let mut turns = [EMPTY; DEEPEST];
    reach[0] = [u64::MAX; WORDS];
    let mut number = 0_u8;
    for (turned, &width) in turns.iter_mut().zip(widths) {
        let level;
        (level, *forks) = forks.split_at_checked(usize::from(width))?;
        let mut all = EMPTY;
        for &(from, a, b) in level {
            let here = reach[usize::from(from) % reach.len()];
            let test =
                combine(masks.get(usize::from(a))?, masks.get(usize::from(b))?, |a, b| a ^ b);
            let second = combine(&here, &test, |a, b| a & b);
            all = combine(&all, &second, |a, b| a | b);
            number = number.wrapping_add(1);
            reach[2 * usize::from(number)] = combine(&here, &second, |a, b| a ^ b);
            reach[2 * usize::from(number) + 1] = second;
        }
        *turned = all;
    }

    // Transposes the 8 by 8 bits at each byte position, by swapping ever smaller blocks.
    let mut swap = |low: usize, size: usize, pattern: u64| {
        let differ = combine(&turns[low], &turns[low + size], |a, b| ((a >> size) ^ b) & pattern);
        turns[low] = combine(&turns[low], &differ, |a, differ| a ^ (differ << size));
        turns[low + size] = combine(&turns[low + size], &differ, |b, differ| b ^ differ);
    };
    [0, 1, 2, 3].into_iter().for_each(|low| swap(low, 4, 0x0f0f_0f0f_0f0f_0f0f));
    [0, 1, 4, 5].into_iter().for_each(|low| swap(low, 2, 0x3333_3333_3333_3333));
    [0, 2, 4, 6].into_iter().for_each(|low| swap(low, 1, 0x5555_5555_5555_5555));
    for (bytes, word) in paths.chunks_exact_mut(8).zip(turns.as_flattened()) {
        bytes.copy_from_slice(&word.to_le_bytes());
    }
    Some(())
}
