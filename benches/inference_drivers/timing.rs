//! What the Rust drivers share. Their argument is a file of `f32` rows, and each prints a line of
//! `name nanoseconds mean` for every way that it predicts.

use std::hint::black_box;
use std::time::{Duration, Instant};

pub trait Float: Into<f64> + Default + Copy {}
impl Float for f32 {}
impl Float for f64 {}

pub fn rows<F: From<f32> + Copy, const N: usize>() -> Vec<[F; N]> {
    let bytes = std::fs::read(std::env::args().nth(1).unwrap()).unwrap();
    let cells: Vec<_> = bytes.as_chunks().0.iter().map(|&cell| f32::from_le_bytes(cell).into()).collect();
    cells.as_chunks().0.to_vec()
}

pub fn report<Row, F: Float>(name: &str, rows: &[Row], predict: impl Fn(&[Row], &mut [F])) {
    let mut out = vec![F::default(); rows.len()];
    let (start, mut best, mut passes) = (Instant::now(), Duration::MAX, 0);
    while passes < 3 || start.elapsed() < Duration::from_millis(60) {
        let pass = Instant::now();
        predict(black_box(rows), black_box(&mut out));
        (best, passes) = (best.min(pass.elapsed()), passes + 1);
    }
    let count = rows.len() as f64;
    let mean = out.iter().map(|&answer| answer.into()).sum::<f64>() / count;
    println!("{name} {} {mean}", best.as_nanos() as f64 / count);
}

/// Calls through a pointer, so that no row's work is merged with another's.
pub fn report_by_row<Row, F: Float>(name: &str, rows: &[Row], predict: fn(&Row) -> F) {
    let predict = black_box(predict);
    report(name, rows, |rows, out| rows.iter().zip(out).for_each(|(row, out)| *out = predict(row)));
}
