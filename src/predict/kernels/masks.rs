use ::core::hint::black_box;

use super::keys::{Cell, Key, ROWS};

const BITS: usize = Key::BITS as usize;
pub(crate) const LANES: usize = ROWS / BITS;

/// A set of a block's rows. Row `r` is bit `r / LANES` of word `r % LANES`, so that vector
/// instructions handle neighbouring rows together.
pub(crate) type Mask = [Key; LANES];
pub(crate) const EMPTY: Mask = [0; LANES];
pub(crate) const FULL: Mask = [Key::MAX; LANES];

/// How many bounds a cell is compared with at once.
pub(crate) const BUCKET: usize = 16;
/// From this many bounds on, a column has whole buckets of them.
pub(crate) const MANY_BOUNDS: usize = 2 * BUCKET;

/// A column, how many masks it has, and for a category how many entries each of its tables has.
pub(crate) type Column = (u16, u16, u32);

#[inline(always)]
pub(crate) fn combine(mut a: Mask, b: &Mask, operator: impl Fn(Key, Key) -> Key) -> Mask {
    for (a, &b) in a.iter_mut().zip(b) {
        *a = operator(*a, b);
    }
    a
}

/// Goes in a loop over masks. Without it, the compiler vectorises across the masks and not within
/// each, which is several times slower.
#[inline(always)]
pub(crate) fn one_mask_at_a_time() {
    black_box(());
}

/// Removes the first `count` items from a list, and returns them.
#[inline(always)]
pub(crate) fn take<'a, T>(list: &mut &'a [T], count: usize) -> Option<&'a [T]> {
    let (taken, rest) = list.split_at_checked(count)?;
    *list = rest;
    Some(taken)
}

/// Makes each test of some columns for a block of rows, whose cells `read` puts in place.
///
/// The first mask is empty, and each column's masks follow. A number has its missing rows, and then
/// the rows that are at most each of its descending `bounds`. A category has a mask for each bit of
/// its `tables`. Returns whether any number is missing.
#[inline(always)]
pub(crate) fn test_columns(
    columns: &[Column],
    (bounds, tables): (&mut &[Cell], &mut &[Key]),
    read: impl Fn(usize, &mut [Cell; ROWS]) -> Option<()>,
    masks: &mut [Mask],
) -> Option<bool> {
    let (mut rest, mut cells, mut has_missing) = (masks.get_mut(1..)?, [0.0; ROWS], false);
    for &(column, count, entries) in columns {
        read(usize::from(column), &mut cells)?;
        let (own, later) = rest.split_at_mut_checked(usize::from(count))?;
        rest = later;
        let entries = entries as usize;
        if entries > 0 {
            look_up(&cells, take(tables, own.len() / BITS * entries)?, entries, own)?;
            continue;
        }
        let bounds = take(bounds, own.len().checked_sub(1)?)?;
        if bounds.len() < MANY_BOUNDS {
            for (mask, &bound) in own.get_mut(1..)?.iter_mut().zip(bounds) {
                one_mask_at_a_time();
                *mask = rows_where(&cells, |cell| cell <= bound);
            }
        } else {
            rank(&cells, bounds, own)?;
        }
        let missing = rows_where(&cells, Cell::is_nan);
        has_missing |= missing != EMPTY;
        *own.first_mut()? = missing;
    }
    Some(has_missing)
}

#[inline(always)]
fn rows_where(cells: &[Cell; ROWS], holds: impl Fn(Cell) -> bool) -> Mask {
    let mut mask = EMPTY;
    for cells in cells.chunks_exact(LANES).rev() {
        for (word, &cell) in mask.iter_mut().zip(cells) {
            *word = word.wrapping_add(*word).wrapping_add(Key::from(holds(cell)));
        }
    }
    mask
}

/// Counts the bounds that each cell is at most: first the whole buckets, and then within one.
/// A row belongs in that many masks, so it is put in the last and then copied to those before it.
#[inline]
fn rank(cells: &[Cell; ROWS], bounds: &[Cell], masks: &mut [Mask]) -> Option<()> {
    let mut ranks: [Key; ROWS] = [0; ROWS];
    for buckets in bounds.get(..bounds.len().checked_sub(BUCKET)?)?.chunks(4 * BUCKET) {
        // No cell is at most NaN.
        let least = [1, 2, 3, 4].map(|n| buckets.get(n * BUCKET - 1).copied().unwrap_or(Cell::NAN));
        // Hidden from the compiler, which would try to hold both arrays in registers.
        for (rank, &cell) in black_box(&mut ranks).iter_mut().zip(black_box(cells)) {
            for bound in least {
                *rank = rank.wrapping_add(Key::from(cell <= bound));
            }
        }
    }
    for (rank, &cell) in ranks.iter_mut().zip(cells) {
        let first = rank.wrapping_mul(BUCKET as Key);
        let bucket = bounds.get(first as usize..)?.first_chunk::<BUCKET>()?;
        let within =
            bucket.iter().fold(0_u32, |sum, &bound| sum.wrapping_add(u32::from(cell <= bound)));
        *rank = first.wrapping_add(Key::from(within));
    }
    // A loop of its own, since loads wait for any earlier store whose address is not yet known.
    masks.fill(EMPTY);
    for (bit, ranks) in ranks.chunks_exact(LANES).enumerate() {
        for (lane, &rank) in ranks.iter().enumerate() {
            masks.get_mut(rank as usize)?[lane] |= 1 << bit;
        }
    }
    let mut rows = EMPTY;
    for mask in masks.iter_mut().rev() {
        one_mask_at_a_time();
        rows = combine(rows, mask, |a, b| a | b);
        *mask = rows;
    }
    Some(())
}

/// Each table has a word for a missing value and then for each level, with a bit for each test.
/// The last entry also serves any later level.
#[inline]
fn look_up(cells: &[Cell; ROWS], tables: &[Key], entries: usize, masks: &mut [Mask]) -> Option<()> {
    let last = entries.checked_sub(1)?;
    let positions = cells.map(|level| ((level + 1.0) as u32 as usize).min(last));
    for (table, masks) in tables.chunks_exact(entries).zip(masks.chunks_exact_mut(BITS)) {
        for (word, &position) in masks.as_flattened_mut().iter_mut().zip(&positions) {
            *word = *table.get(position)?;
        }
        transpose::<BITS>(masks.first_chunk_mut()?);
    }
    Some(())
}

/// Transposes each square of `N` by `N` bits, by exchanging ever smaller blocks.
#[inline(always)]
pub(crate) fn transpose<const N: usize>(masks: &mut [Mask; N]) {
    exchange(masks, 32 % BITS);
    exchange(masks, 16);
    exchange(masks, 8);
    exchange(masks, 4);
    exchange(masks, 2);
    exchange(masks, 1);
}

#[inline(always)]
fn exchange(masks: &mut [Mask], size: usize) {
    if size == 0 {
        return;
    }
    // Alternately `size` ones and `size` zeros.
    let pattern = Key::MAX / ((1 << size) + 1);
    for pair in masks.chunks_exact_mut(2 * size) {
        let (lows, highs) = pair.split_at_mut(size);
        for (low, high) in lows.iter_mut().zip(highs) {
            one_mask_at_a_time();
            let differ = combine(*low, high, |low, high| ((low >> size) ^ high) & pattern);
            *low = combine(*low, &differ, |low, differ| low ^ (differ << size));
            *high = combine(*high, &differ, |high, differ| high ^ differ);
        }
    }
}
