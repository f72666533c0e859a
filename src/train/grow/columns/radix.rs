//! Sorting by small whole-number keys.

/// Packs a key above its payload, so that the pairs sort by key.
#[inline]
pub(crate) fn pack(key: u32, payload: u32) -> u64 {
    u64::from(key) << 32 | u64::from(payload)
}

#[inline]
pub(crate) fn key(pair: u64) -> u32 {
    (pair >> 32) as u32
}

/// Sorts pairs whose payloads ascend and whose keys are at most `greatest`.
pub(crate) fn sort(pairs: &mut Vec<u64>, greatest: u32, spare: &mut Vec<u64>) {
    const WIDEST_DIGIT: u32 = 11;
    let bits = (greatest | 1).ilog2() + 1;
    // Counters must not outnumber the pairs by much.
    let passes = bits.div_ceil((pairs.len() | 1).ilog2().clamp(1, WIDEST_DIGIT));
    if pairs.len() < 32 || passes > 3 {
        return pairs.sort_unstable();
    }
    let digit_bits = bits.div_ceil(passes);
    let mask = (1 << digit_bits) - 1;
    let digit = |pair: u64, pass: usize| (pair >> (32 + pass as u32 * digit_bits)) as usize & mask;
    spare.resize(pairs.len(), 0);
    let mut counters = vec![[0_u32; 3]; mask + 1];
    let count = |counters: &mut [[u32; 3]], pair: u64, pass| counters[digit(pair, pass)][pass] += 1;
    match passes {
        1 => pairs.iter().for_each(|&pair| count(&mut counters, pair, 0)),
        2 => {
            pairs.iter().for_each(|&pair| (0..2).for_each(|pass| count(&mut counters, pair, pass)))
        }
        _ => {
            pairs.iter().for_each(|&pair| (0..3).for_each(|pass| count(&mut counters, pair, pass)))
        }
    }
    counters.iter_mut().fold([0; 3], |starts, counts| {
        let counts = std::mem::replace(counts, starts);
        [0, 1, 2].map(|pass| starts[pass] + counts[pass])
    });
    for pass in 0..passes as usize {
        let sorted = spare.as_mut_slice();
        for &pair in pairs.iter() {
            let start = &mut counters[digit(pair, pass)][pass];
            sorted[*start as usize] = pair;
            *start += 1;
        }
        std::mem::swap(pairs, spare);
    }
}
