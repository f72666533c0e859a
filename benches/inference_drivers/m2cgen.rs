mod model;
mod timing;

fn main() {
    let rows: Vec<_> = timing::rows().iter().map(|row: &[f32; _]| row.map(f64::from)).collect();
    timing::report_by_row("m2cgen", &rows, |row| model::score(row) as f32);
}
