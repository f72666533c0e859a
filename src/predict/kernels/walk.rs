use super::keys::{GAP, Key, ROWS};

/// A bound, the first of two adjacent children, a column, and whether gaps take that first child.
/// Keys above the bound take the second. A leaf is its own child, and its bound is `!answer`.
pub(crate) type Node = (Key, u32, u16, bool);

/// Rows that step together, so that the processor waits for none of them.
const ABREAST: usize = 8;

/// Finds one tree's answer for each row of a block, with no jump that depends on a cell. Every row
/// takes `steps` steps, and those that are then short of a leaf go on in rounds.
#[inline(always)]
pub(crate) fn walk<const GAPS: bool>(
    nodes: &[Node],
    (root, steps): (u32, u32),
    key: impl Fn(usize, usize) -> Option<Key>,
    answers: &mut [u32; ROWS],
) -> Option<()> {
    let step = |row: usize, at: u32| {
        let &(bound, child, column, gaps_first) = nodes.get(at as usize)?;
        let key = key(row, usize::from(column))?;
        Some(child + u32::from((key > bound) & !(GAPS & gaps_first & (key == GAP))))
    };
    let (mut places, mut unfinished, mut count) = ([0; ROWS], [0_u8; ROWS], 0);
    let mut record = |row: usize, at: u32, places: &mut [u32; ROWS]| {
        let &(bound, child, ..) = nodes.get(at as usize)?;
        (places[row % ROWS], answers[row % ROWS]) = (at, !bound as u32);
        Some(usize::from(child != at))
    };

    for group in 0..ROWS / ABREAST {
        let mut abreast = [root; ABREAST];
        for _ in 0..steps {
            for (lane, at) in abreast.iter_mut().enumerate() {
                *at = step(group * ABREAST + lane, *at)?;
            }
        }
        for (lane, &at) in abreast.iter().enumerate() {
            let row = group * ABREAST + lane;
            unfinished[count % ROWS] = row as u8;
            count += record(row, at, &mut places)?;
        }
    }
    while count > 0 {
        for waiting in 0..::core::mem::take(&mut count) {
            let row = usize::from(unfinished[waiting % ROWS]);
            let at = step(row, step(row, places[row])?)?;
            unfinished[count % ROWS] = row as u8;
            count += record(row, at, &mut places)?;
        }
    }
    Some(())
}
