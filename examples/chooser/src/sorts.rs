//! Four ways to sort a slice. Each is the fastest on some slices.

pub type Sort = fn(&mut [u16]);

pub const ALL: [(&str, Sort); 4] =
    [("insertion", insertion), ("standard", standard), ("counting", counting), ("radix", radix)];

pub fn insertion(values: &mut [u16]) {
    for end in 1..values.len() {
        let (value, mut place) = (values[end], end);
        while place > 0 && values[place - 1] > value {
            values[place] = values[place - 1];
            place -= 1;
        }
        values[place] = value;
    }
}

pub fn standard(values: &mut [u16]) {
    values.sort_unstable();
}

pub fn counting(values: &mut [u16]) {
    let (least, greatest) = bounds(values);
    let mut counts = vec![0_u32; usize::from(greatest.saturating_sub(least)) + 1];
    values.iter().for_each(|value| counts[usize::from(value - least)] += 1);
    let mut start = 0;
    for (value, count) in (least..=greatest).zip(counts) {
        values[start..][..count as usize].fill(value);
        start += count as usize;
    }
}

/// By the low byte, and then by the high byte.
pub fn radix(values: &mut [u16]) {
    let mut spare = vec![0; values.len()];
    sort_by_byte(values, &mut spare, 0);
    sort_by_byte(&spare, values, 1);
}

fn sort_by_byte(from: &[u16], to: &mut [u16], byte: usize) {
    let key = |value: u16| usize::from(value.to_le_bytes()[byte]);
    let mut starts = [0_u32; 256];
    from.iter().for_each(|&value| starts[key(value)] += 1);
    let mut total = 0;
    for start in &mut starts {
        (*start, total) = (total, total + *start);
    }
    for &value in from {
        to[starts[key(value)] as usize] = value;
        starts[key(value)] += 1;
    }
}

/// The least and the greatest value.
pub fn bounds(values: &[u16]) -> (u16, u16) {
    values.iter().fold((u16::MAX, 0), |(low, high), &value| (low.min(value), high.max(value)))
}
