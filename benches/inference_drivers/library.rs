//! Times a model that is loaded at run time. The second argument is its file.

mod timing;

const COLUMNS: usize = include!("columns.rs");

fn main() {
    let model = treespec::Model::open(std::env::args().nth(2).unwrap()).unwrap();
    let rows: Vec<_> = timing::rows::<COLUMNS>().iter().map(|row| row.map(f64::from)).collect();
    timing::report("library", &rows, |rows, out| {
        let predictions = model.predict_rows(rows).unwrap();
        out.iter_mut().zip(predictions.outputs()).for_each(|(out, &answer)| *out = answer as f32);
    });
}
