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
    let mut counters = vec![0_u32; (passes as usize) << digit_bits];
    spare.resize(pairs.len(), 0);
    for (pass, starts) in counters.chunks_exact_mut(1 << digit_bits).enumerate() {
        let (shift, mask) = (32 + pass as u32 * digit_bits, starts.len() - 1);
        let digit = |pair: u64| (pair >> shift) as usize & mask;
        pairs.iter().for_each(|&pair| starts[digit(pair)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &pair in pairs.iter() {
            let start = &mut starts[digit(pair)];
            spare[*start as usize] = pair;
            *start += 1;
        }
        std::mem::swap(pairs, spare);
    }
}
