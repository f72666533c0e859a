//! Compiles the modules of several models into one program, and checks what it answers.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::codegen::rust::text::{float_type, put};
use crate::codegen::rust::{body, names};
use crate::data::Kind;
use crate::model::Model;

/// What a module answers for one row.
#[derive(Debug)]
pub(super) struct Answered {
    /// The class's index or the number, then the probabilities.
    pub by_row: Vec<f64>,
    pub by_batch: f64,
    /// The `to_row()` of the nearest `Features`, and what those give.
    pub fields: Vec<f64>,
    pub by_fields: Vec<f64>,
    /// Of one tree: the leaf, and whether the row meets its rule.
    pub leaf: Vec<f64>,
    /// Where the module has them: `predict_proba_u8`, or `predict_fixed` as a number.
    pub in_integers: Vec<f64>,
    /// For each class or for the number: `BASE`, then the contributions.
    pub contributions: Vec<f64>,
}

/// Runs a compiler in `folder`, which must succeed and say nothing.
pub(super) fn silently(compiler: &str, folder: &Path, args: &str) {
    let output = Command::new(compiler).args(args.split_whitespace()).current_dir(folder).output();
    let output = output.unwrap_or_else(|cause| panic!("cannot run {compiler}: {cause}"));
    let said = String::from_utf8_lossy(&output.stderr);
    let printed = String::from_utf8_lossy(&output.stdout);
    let start: Vec<_> = said.lines().chain(printed.lines()).take(80).collect();
    assert!(output.status.success() && said.is_empty(), "{compiler}: {}", start.join("\n"));
}

/// A folder with `m0.rs`, `m1.rs` and so on, and the declarations of those modules.
pub(super) fn modules<'a>(models: impl IntoIterator<Item = &'a Model>) -> (TempDir, String) {
    let (folder, mut declarations) = (TempDir::new().unwrap(), String::new());
    for (number, model) in models.into_iter().enumerate() {
        fs::write(folder.path().join(format!("m{number}.rs")), body(model).unwrap()).unwrap();
        put!(declarations, "pub mod m{number};");
    }
    (folder, declarations)
}

const DRIVER: &str = r#"
fn read<T>(path: &str, rows: usize, row: impl Fn(&[f64]) -> T) -> Vec<T> {
    let bytes = std::fs::read(path).unwrap();
    let cells: Vec<_> = bytes.chunks(8).map(|cell| f64::from_le_bytes(cell.try_into().unwrap())).collect();
    let width = cells.len() / rows;
    (0..rows).map(|at| row(&cells[at * width..][..width])).collect()
}

fn print(cells: impl IntoIterator<Item = f64>, out: &mut String) {
    cells.into_iter().for_each(|cell| *out += &format!("{:x} ", cell.to_bits()));
    out.push('\n');
}
"#;

/// For each model, what its compiled module answers for each of its rows.
pub(super) fn run(cases: &[(&Model, Vec<Vec<f64>>)], flags: &str) -> Vec<Vec<Answered>> {
    let (folder, mut program) = modules(cases.iter().map(|case| case.0));
    let mut main = String::new();
    for (number, (model, rows)) in cases.iter().enumerate() {
        let bytes: Vec<_> = rows.concat().iter().flat_map(|cell| cell.to_le_bytes()).collect();
        fs::write(folder.path().join(format!("m{number}.rows")), bytes).unwrap();
        let source = fs::read_to_string(folder.path().join(format!("m{number}.rs"))).unwrap();
        program += &driver(number, model, &source, rows.len());
        put!(main, "run_{number}(&mut out);");
    }
    put!(
        program,
        "{DRIVER} fn main() {{ let mut out = String::new(); {main} print!(\"{{out}}\"); }}"
    );
    fs::write(folder.path().join("main.rs"), program).unwrap();
    silently("rustc", folder.path(), &format!("--edition 2024 -D warnings {flags} main.rs"));

    let output =
        Command::new(folder.path().join("main")).current_dir(folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let cell = |bits| f64::from_bits(u64::from_str_radix(bits, 16).unwrap());
    let mut lines = text.lines().map(|line| line.split_whitespace().map(cell).collect::<Vec<_>>());
    let mut next = || lines.next().unwrap();
    let mut answered = |_| Answered {
        by_row: next(),
        by_batch: next()[0],
        fields: next(),
        by_fields: next(),
        leaf: next(),
        in_integers: next(),
        contributions: next(),
    };
    cases.iter().map(|(_, rows)| (0..rows.len()).map(&mut answered).collect()).collect()
}

fn driver(number: usize, model: &Model, source: &str, rows: usize) -> String {
    let (schema, float) = (&model.schema, float_type(model.schema.float));
    let names = names::of(model).unwrap();
    let (mut fields, mut labels) = (String::new(), String::new());
    for (id, column) in schema.inputs().iter().enumerate() {
        let field = &names.fields[id];
        let value = match (&column.kind, &names.enums[id]) {
            (_, Some(names)) => {
                put!(labels, "{id} => x.{field}.map(|level| level.label()),");
                let level = format!(
                    "m::{}::ALL.get(row[{id}] as usize).filter(|_| row[{id}] >= 0.0)",
                    names.name
                );
                format!("{level}.and_then(|level| m::{}::from_label(level.label()))", names.name)
            }
            // The odd values lie between those that an `f32` can hold.
            (&Kind::Integer(integer), _) => {
                format!("(row[{id}] as {}).saturating_add((at % 2) as _)", integer.spelling())
            }
            (Kind::Bool, _) => {
                put!(labels, "{id} => Some(if x.{field} {{ \"true\" }} else {{ \"false\" }}),");
                format!("row[{id}] > 0.0")
            }
            _ => format!("row[{id}]"),
        };
        put!(fields, "{field}: {value},");
    }
    let (blank, number_of, by_row, by_fields) = match schema.classes() {
        Some(_) => (
            "m::Class::ALL[0]",
            ".index() as f64",
            "m::predict_proba_row(row)",
            "m::predict_proba(&x)",
        ),
        None => ("0.0", " as f64", "[0f64; 0]", "[0f64; 0]"),
    };
    let in_integers = if source.contains("fn predict_proba_u8") {
        "m::predict_proba_u8(&x).map(f64::from)"
    } else if source.contains("fn predict_fixed") {
        "[m::predict_fixed(&x) as f64 / 2f64.powi(m::FRACTION_BITS)]"
    } else {
        "[]"
    };
    let contributions = match (model.emit.contributions, schema.classes()) {
        (false, _) => "[]",
        (true, None) => "[m::BASE].into_iter().chain(m::contributions(&x)).map(f64::from)",
        (true, Some(_)) => {
            "m::Class::ALL.into_iter().flat_map(|class| \
            [m::BASE[class.index()]].into_iter().chain(m::contributions(&x, class))).map(f64::from)"
        }
    };
    let among = match source.contains("Among(LabelSet)") {
        true => "m::Values::Among(set) => label.is_some_and(|label| set.contains(label)),",
        false => "",
    };
    let leaf = match model.predictor.only_tree() {
        None => "[]".to_owned(),
        Some(_) => format!(
            "[m::leaf(&x) as f64, f64::from(m::rule(&x).conditions().all(|condition| {{
                let Some(id) = m::Features::NAMES.iter().position(|name| *name == condition.column) else {{ return true }};
                let (cell, label): (_, Option<&str>) = (x.to_row()[id], match id {{ {labels} _ => None }});
                match condition.values {{
                    _ if cell.is_nan() => condition.missing,
                    m::Values::Range {{ above, at_most }} => above.is_none_or(|low| cell > low) && at_most.is_none_or(|high| cell <= high),
                    {among}
                    m::Values::OneOf(listed) => label.is_some_and(|label| listed.contains(&label)),
                    m::Values::NoneOf(listed) => label.is_some_and(|label| !listed.contains(&label)),
                }}
            }}))]"
        ),
    };
    format!(
        "#[allow(unused_variables)]
        fn run_{number}(out: &mut String) {{
            use m{number} as m;
            let rows = read(\"m{number}.rows\", {rows}, |cells| std::array::from_fn(|id| cells[id] as {float}));
            let mut batch = vec![{blank}; rows.len()];
            m::predict_batch(&rows, &mut batch);
            m::predict_batch(&rows[..0], &mut batch[..0]);
            m::predict_batch(&rows[..1], &mut batch[..1]);
            for (at, row) in rows.iter().enumerate() {{
                let x = m::Features {{ {fields} }};
                print([m::predict_row(row){number_of}].into_iter().chain({by_row}.map(f64::from)), out);
                print([batch[at]{number_of}], out);
                print(x.to_row().map(f64::from), out);
                print([m::predict(&x){number_of}].into_iter().chain({by_fields}.map(f64::from)), out);
                print({leaf}, out);
                print({in_integers}, out);
                print({contributions}, out);
            }}
        }}\n"
    )
}
