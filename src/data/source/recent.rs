//! Remembers what recent short cells were read as. Most columns repeat a few hundred spellings,
//! and looking one up here is several times faster than parsing or hashing it again.

use super::block::TextCell;

const FEWEST_ENTRIES: usize = 8;
const MOST_ENTRIES: usize = 1 << 13;
/// The table takes at most a quarter of the memory of the column's own cells.
const CELLS_PER_ENTRY: usize = 8;
/// No cell has this key.
const VACANT: (u64, f64) = (u64::MAX, 0.0);

/// A table in which a new entry replaces the one that had its place.
#[derive(Clone, Debug, Default)]
pub(super) struct RecentCells {
    entries: Vec<(u64, f64)>,
    /// Since the table last grew.
    lookups: usize,
    misses: usize,
}

impl RecentCells {
    /// Readies the table for `rows` more cells, of about `cells` in all, and says whether it is
    /// worth using. It grows while it misses, until most lookups have missed.
    pub fn prepare(&mut self, rows: usize, cells: usize) -> bool {
        const FAIR_TRIAL: usize = 1_000;
        if self.lookups >= FAIR_TRIAL && self.misses * 10 > self.lookups * 7 {
            return false;
        }
        let wanted = (8 * self.misses).max(1_024).min(cells / CELLS_PER_ENTRY);
        let size = wanted.next_power_of_two().clamp(FEWEST_ENTRIES, MOST_ENTRIES);
        if size > self.entries.len() {
            *self = Self { entries: vec![VACANT; size], lookups: 0, misses: 0 };
        }
        self.lookups += rows;
        true
    }

    /// What `read` gives for the cell's text, or has given before.
    #[inline(always)]
    pub fn get_or_read(&mut self, cell: TextCell, read: impl FnOnce(&str) -> f64) -> f64 {
        let Some(key) = cell.short_key() else {
            self.misses += 1;
            return read(cell.text());
        };
        let place =
            (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 51) as usize & (self.entries.len() - 1);
        let entry = &mut self.entries[place];
        if entry.0 != key {
            *entry = (key, read(cell.text()));
            self.misses += 1;
        }
        entry.1
    }
}
