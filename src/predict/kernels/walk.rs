use super::keys::{Key, MISSING, ROWS};

/// A bound, the first of two adjacent children, a column, and whether missing values take that first
/// child. Keys above the bound take the second. A leaf is its own child, and its bound is `!answer`.
pub(crate) type Node = (Key, u32, u16, bool);

/// Rows that step together, so that the processor waits for none of them.
const ABREAST: usize = 8;

/// Finds one tree's answer for each row of a block, with no jump that depends on a cell. Every row
/// takes `steps` steps, and those that are then short of a leaf go on in rounds.
#[inline(always)]
pub(crate) fn walk<const HAS_MISSING: bool>(
    nodes: &[Node],
    (root, steps): (u32, u32),
    key: impl Fn(usize, usize) -> Option<Key>,
    answers: &mut [u32; ROWS],
) -> Option<()> {
    let step = |row: usize, at: u32| {
        let &(bound, child, column, missing_first) = nodes.get(at as usize)?;
        let key = key(row, usize::from(column))?;
        let is_second = (key > bound) & !(HAS_MISSING & missing_first & (key == MISSING));
        Some(child.wrapping_add(u32::from(is_second)))
    };
    let mut places = [0; ROWS];
    for (group, places) in places.chunks_exact_mut(ABREAST).enumerate() {
        let mut abreast = [root; ABREAST];
        for _ in 0..steps {
            for (lane, at) in abreast.iter_mut().enumerate() {
                *at = step(group * ABREAST + lane, *at)?;
            }
        }
        places.copy_from_slice(&abreast);
    }

    // Unfinished rows are bits and not a list, since loads would wait for each store to that list.
    let mut record = |row: usize, at: u32| {
        let &(bound, child, ..) = nodes.get(at as usize)?;
        answers[row % ROWS] = !bound as u32;
        Some(u64::from(child != at))
    };
    let mut unfinished = [0; ROWS / 64];
    for (word, rows) in unfinished.iter_mut().enumerate() {
        for row in (64 * word..64 * word + 64).rev() {
            *rows = *rows << 1 | record(row, places[row])?;
        }
    }
    while unfinished != [0; ROWS / 64] {
        for (word, rows) in unfinished.iter_mut().enumerate() {
            let mut waiting = ::core::mem::take(rows);
            while waiting != 0 {
                let bit = waiting.trailing_zeros();
                waiting &= waiting - 1;
                let row = (64 * word + bit as usize) % ROWS;
                places[row] = step(row, step(row, places[row])?)?;
                *rows |= record(row, places[row])? << bit;
            }
        }
    }
    Some(())
}
