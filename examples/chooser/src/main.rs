//! Sorts each slice with whichever of four sorts a tree expects to be the fastest.
//!
//! With no argument, the program times the chooser against each sort on new slices. With `measure`,
//! it prints the times that the tree is trained on, for `specs/data/sort_times.csv`.

mod sorts;
mod workload;

treespec_macros::include_tree!("sorter.toml");

use sorter::{Class, Features};
use workload::Batch;

fn features(values: &[u16]) -> Features {
    let (least, greatest) = sorts::bounds(values);
    let neighbours = values.iter().zip(values.iter().skip(1));
    Features {
        len: values.len() as u32,
        span: greatest.saturating_sub(least).into(),
        descents: neighbours.map(|(first, second)| u32::from(first > second)).sum(),
    }
}

fn chosen_sort(values: &mut [u16]) {
    match sorter::predict(&features(values)) {
        Class::Insertion => sorts::insertion(values),
        Class::Standard => sorts::standard(values),
        Class::Counting => sorts::counting(values),
        Class::Radix => sorts::radix(values),
    }
}

fn batches(count: usize, seed: u64) -> impl Iterator<Item = Batch> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..count).map(move |_| Batch::random(&mut rng))
}

fn measure() {
    println!("len,span,descents,{}", sorts::ALL.map(|(name, _)| name).join(","));
    for batch in batches(800, 1) {
        let Features { len, span, descents } = features(batch.first());
        let times = sorts::ALL.map(|(_, sort)| format!("{:.0}", batch.time(sort)));
        println!("{len},{span},{descents},{}", times.join(","));
    }
}

/// The chooser's time includes that of measuring the slice and of asking the tree.
fn compare() {
    let batches: Vec<_> = batches(200, 2).collect();
    for (name, sort) in sorts::ALL.into_iter().chain([("chooser", chosen_sort as sorts::Sort)]) {
        let total: f64 = batches.iter().map(|batch| batch.time(sort)).sum();
        println!("{name:>9} {:6.0} ns per slice", total / batches.len() as f64);
    }
}

fn main() {
    if std::env::args().nth(1).as_deref() == Some("measure") { measure() } else { compare() }
}

#[test]
fn the_chooser_sorts_and_avoids_the_slow_choices() {
    let mut wide: Vec<u16> = (0..400_u16).map(|x| x.wrapping_mul(40_503)).collect();
    assert!(matches!(sorter::predict(&features(&wide)), Class::Radix | Class::Standard));
    let narrow: Vec<_> = wide.iter().map(|value| value % 50).collect();
    assert_eq!(sorter::predict(&features(&narrow)), Class::Counting);
    chosen_sort(&mut wide);
    assert!(wide.is_sorted());
}
