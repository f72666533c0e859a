//! A list of bits, in which whole numbers take only as many as they need.

/// Bit `i` is bit `i % 8` of byte `i / 8`, and a number starts with its lowest bit.
#[derive(Default)]
pub(super) struct BitList {
    bytes: Vec<u8>,
    length: u32,
}

/// Where a number stands in each entry of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct BitField {
    pub offset: u32,
    /// 0 if the number is always 0.
    pub width: u32,
}

/// Entries of equal size, one after another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BitTable<const FIELDS: usize> {
    /// The position of the first entry.
    pub start: u32,
    pub entry_bits: u32,
    pub fields: [BitField; FIELDS],
}

/// The narrowest fields that hold `entries`, and their total width.
pub(super) fn fields_for<const N: usize>(entries: &[[u64; N]]) -> ([BitField; N], u32) {
    let mut offset = 0;
    let fields = std::array::from_fn(|field| {
        let all = entries.iter().fold(0, |all, entry| all | entry[field]);
        let field = BitField { offset, width: u64::BITS - all.leading_zeros() };
        offset += field.width;
        field
    });
    (fields, offset)
}

impl BitList {
    pub fn push_table<const N: usize>(&mut self, entries: &[[u64; N]]) -> BitTable<N> {
        let (start, (fields, entry_bits)) = (self.length, fields_for(entries));
        for (&value, field) in entries.iter().flat_map(|entry| entry.iter().zip(&fields)) {
            for bit in 0..field.width {
                self.bytes.resize(self.length as usize / 8 + 1, 0);
                self.bytes[self.length as usize / 8] |=
                    ((value >> bit & 1) as u8) << (self.length % 8);
                self.length += 1;
            }
        }
        BitTable { start, entry_bits, fields }
    }

    /// The bytes, padded so that four can be read at any position that holds a number.
    pub fn into_bytes(mut self) -> Vec<u8> {
        self.bytes.extend([0; 3]);
        self.bytes
    }
}
