#[cfg(branches)]
mod branches;
mod selects;
mod timing;

macro_rules! report {
    ($form:ident, $rows:expr) => {{
        use $form::Features;
        let features: Vec<Features> = $rows.iter().map(include!("features.rs")).collect();
        timing::report_by_row(stringify!($form), &features, $form::predict);
        timing::report_by_row(concat!(stringify!($form), "_row"), &$rows, $form::predict_row);
    }};
}

fn main() {
    let rows = timing::rows();
    #[cfg(branches)]
    report!(branches, rows);
    #[cfg(selects)]
    report!(selects, rows);
    timing::report("batch", &rows, selects::predict_batch);
}
