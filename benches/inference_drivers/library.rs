//! Times a model that is loaded at run time. The second argument is its file.

mod timing;

const COLUMNS: usize = include!("columns.rs");

fn main() {
    let model = treespec::Model::open(std::env::args().nth(2).unwrap()).unwrap();
    let rows = timing::rows::<f64, COLUMNS>();
    timing::report("library", &rows, |rows, out| {
        out.copy_from_slice(model.predict_rows(rows).unwrap().outputs());
    });
}
