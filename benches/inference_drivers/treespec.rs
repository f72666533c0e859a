mod branches;
mod selects;
mod timing;

fn main() {
    let rows = timing::rows();
    timing::report_by_row("branches", &rows, branches::predict_row);
    timing::report_by_row("selects", &rows, selects::predict_row);
    timing::report("batch", &rows, selects::predict_batch);
}
