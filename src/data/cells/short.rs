//! Cells of up to 16 bytes, read eight bytes at a time and with no branch on their length.

/// A cell that is not empty, at the end of 16 bytes of its file.
#[derive(Clone, Copy)]
pub(in crate::data) struct Short<'a> {
    window: &'a [u8; 16],
    len: usize,
}

/// A word with 1 in each byte.
const BYTES: u64 = u64::MAX / 0xff;

impl<'a> Short<'a> {
    #[inline(always)]
    pub fn new(text: &'a [u8], start: usize, end: usize) -> Option<Self> {
        let len = end.wrapping_sub(start);
        let window = text.get(..end)?.last_chunk()?;
        (len.wrapping_sub(1) < 16).then_some(Self { window, len })
    }

    /// The same for two cells only if their text is, but for NULs at the start.
    #[inline(always)]
    pub fn key(self) -> u128 {
        const ONES_LAST: [u8; 32] = *b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\
            \xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
        let mask = ONES_LAST[self.len..].first_chunk().copied().unwrap_or_default();
        u128::from_le_bytes(*self.window) & u128::from_le_bytes(mask)
    }

    /// The value of up to four digits, in a third of the steps of [`Self::number`].
    #[inline(always)]
    pub fn small_integer(self) -> Option<f64> {
        let word = u32::from_le_bytes(*self.window.last_chunk().filter(|_| self.len <= 4)?);
        let digits = (word ^ 0x3030_3030) & (u32::MAX << (32 - 8 * self.len));
        let twos = (digits.wrapping_mul((10 << 8) + 1) >> 8) & 0x00ff_00ff;
        let are_digits = (digits.wrapping_add(0x7676_7676) | digits) & 0x8080_8080 == 0;
        are_digits.then_some(f64::from(twos.wrapping_mul((100 << 16) + 1) >> 16))
    }

    /// The value of plain digits, perhaps with a minus sign and one `mark`.
    ///
    /// Beside a mark there are at most 15 digits, which an `f64` holds exactly. The quotient of two
    /// exact floats is correctly rounded, so this agrees with [`str::parse`].
    #[inline(always)]
    pub fn number(self, mark: u8) -> Option<f64> {
        const POWERS: [f64; 16] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        let is_negative = self.window[(16 - self.len) % 16] == b'-';
        let len = self.len - usize::from(is_negative);
        let both = u128::from_le_bytes(*self.window);
        let (first, last) = (both as u64, (both >> 64) as u64);
        let (digits, decimals) = match len {
            0 => return None,
            1..=8 => eight(last, len, mark)?,
            _ => match (eight(first, len - 8, mark)?, eight(last, 8, mark)?) {
                ((high, None), (low, Some(decimals))) => (high * 10_000_000 + low, Some(decimals)),
                ((high, decimals), (low, None)) => {
                    (high * 100_000_000 + low, decimals.map(|n| n + 8))
                }
                _ => return None,
            },
        };
        let size = match decimals {
            None => digits as f64,
            Some(_) if len == 1 => return None,
            Some(decimals) => digits as f64 / POWERS[decimals % 16],
        };
        Some(f64::from_bits(size.to_bits() | u64::from(is_negative) << 63))
    }
}

/// The digits in the last `len` bytes of a little-endian word, and how many follow the mark.
#[inline(always)]
fn eight(word: u64, len: usize, mark: u8) -> Option<(i64, Option<usize>)> {
    let mut digits = (word ^ (BYTES * u64::from(b'0'))) & (u64::MAX << (64 - 8 * len));
    // The top bit of each byte that is above 9.
    let others = (digits.wrapping_add(BYTES * 0x76) | digits) & (BYTES * 0x80);
    let mut decimals = None;
    if others != 0 {
        let shift = others.trailing_zeros() - 7;
        if !others.is_power_of_two() || (word >> shift) as u8 != mark {
            return None;
        }
        let before = (1 << shift) - 1;
        digits = (digits & (!before << 8)) | ((digits & before) << 8);
        decimals = Some(7 - shift as usize / 8);
    }
    // Neighbours merge into values of two, four and then eight digits.
    let twos = (digits.wrapping_mul((10 << 8) + 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul((100 << 16) + 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul((10_000 << 32) + 1) >> 32) as i64, decimals))
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn numbers_agree_with_the_standard_library_to_the_bit() {
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let alphabet = [&b"0123456789".repeat(5)[..], b".....--/:\xff"].concat();
        for _ in 0..50_000 {
            let text: Vec<_> = (0..16).map(|_| *alphabet.choose(&mut rng).unwrap()).collect();
            let start = rng.random_range(0..16);
            let cell = String::from_utf8_lossy(&text[start..]);
            let short = Short::new(&text, start, 16).unwrap();
            let read = short.number(b'.');
            let is_small = cell.len() <= 4 && cell.bytes().all(|byte| byte.is_ascii_digit());
            assert_eq!(short.small_integer(), read.filter(|_| is_small), "{cell}");
            assert_eq!(read.map(f64::to_bits), cell.parse().ok().map(f64::to_bits), "{cell}");
        }
    }
}
