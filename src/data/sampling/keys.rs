//! Hashes of the contents of rows. They give a dataset one order, whatever the order of its file.

use std::cmp::Ordering;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::data::{Column, Dataset, Kind};

/// So many keys stay in the cache while each column is added to them.
const ROWS_PER_JOB: usize = 4_096;

/// A hash of each row's inputs and class. A numeric target and the weight are left out, so that
/// rescaling them moves no row.
pub(super) fn content_keys(data: &Dataset, rows: &[u32]) -> Vec<u64> {
    let inputs = data.schema.inputs();
    let hashes =
        |labels: &[String], salt| labels.iter().map(|it| mix(hash_text(it) ^ salt)).collect();
    let mut columns: Vec<(_, _, Option<Vec<u64>>)> = Vec::new();
    for ((column, values), salt) in inputs.iter().zip(&data.columns).zip(salts(inputs)) {
        let labels =
            if let Kind::Category { levels, .. } = &column.kind { Some(levels) } else { None };
        columns.push((values, salt, labels.map(|labels| hashes(labels, salt))));
    }
    columns
        .extend(data.schema.classes().map(|classes| (&data.targets, 0, Some(hashes(classes, 0)))));

    let mut keys = vec![0_u64; rows.len()];
    keys.par_chunks_mut(ROWS_PER_JOB).zip(rows.par_chunks(ROWS_PER_JOB)).for_each(
        |(keys, rows)| {
            for (values, salt, labels) in &columns {
                let cells = keys.iter_mut().zip(rows.iter().map(|&row| values[row as usize]));
                let missing = mix(u64::MAX ^ salt);
                // A sum, so that the order of the columns does not matter.
                let add = |key: &mut u64, value: f64, hash| {
                    *key = key.wrapping_add(if value.is_nan() { missing } else { hash });
                };
                match labels {
                    Some(labels) => cells.for_each(|(key, level)| {
                        add(
                            key,
                            level,
                            labels.get(level as u32 as usize).copied().unwrap_or(missing),
                        )
                    }),
                    None => {
                        cells.for_each(|(key, value)| add(key, value, mix(value.to_bits() ^ salt)))
                    }
                }
            }
        },
    );
    keys
}

/// A hash that two rows share only if their inputs and their targets are the same.
pub(super) fn identity_keys(data: &Dataset) -> Vec<u64> {
    let rows: Vec<_> = (0..data.len() as u32).collect();
    let with_target = |(row, key): (usize, u64)| {
        outcomes(data, row).iter().fold(key, |key, outcome| mix(key ^ outcome.to_bits()))
    };
    content_keys(data, &rows).into_iter().enumerate().map(with_target).collect()
}

/// The numbers that a row is to predict, which its class does not tell.
pub(super) fn outcomes(data: &Dataset, row: usize) -> &[f64] {
    match data.schema.classes() {
        Some(_) => data.costs_of(row).unwrap_or_default(),
        None => &data.targets[row..=row],
    }
}

/// `rows` in an order that depends only on what they hold. Equal rows are neighbours.
///
/// Sums of floats depend on the order of their terms, so training on rows in this order is what
/// makes the model the same for every order of the file.
pub(in crate::data) fn canonical_order(data: &Dataset, rows: &[u32]) -> Vec<u32> {
    let keys: Vec<_> = content_keys(data, rows).into_iter().map(mix).collect();
    let rest = |at: u32| {
        let row = rows[at as usize] as usize;
        let (time, group) =
            (data.times.as_ref().map(|it| it[row]), data.groups.as_ref().map(|it| it[row]));
        (outcomes(data, row), data.weight(row), data.row_size(row), time, group)
    };
    // Rows with equal hashes are ordered by what the hash leaves out.
    let mut order =
        ascending(&keys, |a, b| rest(a).partial_cmp(&rest(b)).unwrap_or(Ordering::Equal));
    order.iter_mut().for_each(|at| *at = rows[*at as usize]);
    order
}

/// The positions of evenly spread keys, from the least key to the greatest.
pub(super) fn ascending(keys: &[u64], break_tie: impl Fn(u32, u32) -> Ordering) -> Vec<u32> {
    // Plain integers sort fastest, so the high half of each key is sorted with its position.
    let mut sorted: Vec<_> =
        keys.iter().zip(0..).map(|(key, position)| key >> 32 << 32 | position).collect();
    sorted.sort_unstable();
    for tied in sorted.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|tied| tied.len() > 1) {
        tied.sort_by(|&a, &b| {
            let (a, b) = (a as u32, b as u32);
            keys[a as usize].cmp(&keys[b as usize]).then_with(|| break_tie(a, b))
        });
    }
    sorted.into_iter().map(|packed| packed as u32).collect()
}

/// A hash of each column's name, whatever its case and punctuation unless only they set it apart.
fn salts(columns: &[Column]) -> Vec<u64> {
    let loose = |column: &Column| {
        hash_text(&column.name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""))
    };
    let salts: Vec<_> = columns.iter().map(loose).collect();
    let mut uses = FxHashMap::default();
    salts.iter().for_each(|&salt| *uses.entry(salt).or_insert(0) += 1);
    salts
        .iter()
        .zip(columns)
        .map(|(salt, column)| if uses[salt] == 1 { *salt } else { hash_text(&column.name) })
        .collect()
}

pub(in crate::data) fn hash_text(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}

/// SplitMix64's step: every bit of the input reaches every bit of the output.
#[inline]
pub(super) fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
