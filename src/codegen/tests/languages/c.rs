//! Compiles the headers of many models into one program, and checks its answers bit for bit.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::{expected, models_of_every_kind, raw_labels};
use crate::codegen::c;
use crate::codegen::tests::compiled::silently;
use crate::codegen::tests::shapes;
use crate::codegen::text::put;
use crate::data::Kind;
use crate::model::Model;
use crate::model::samples::{self, probes};
use crate::support::Float;

const WARNINGS: &str = "-Wall -Wextra -pedantic -Wshadow -Wdouble-promotion";

/// The program reads doubles from its input, and writes doubles.
const PRELUDE: &str = "#include <stdio.h>
static double given[8192];
static void get(size_t count) { if (fread(given, sizeof given[0], count, stdin) != count) puts(\"short\"); }
static void put(double value) { fwrite(&value, sizeof value, 1, stdout); }
";

/// A program in a folder, and all that it must write.
struct Program {
    folder: TempDir,
    /// Each value, and the number of the model that gives it.
    outputs: Vec<(usize, f64)>,
}

/// The nearest row that the struct of inputs can hold.
fn as_fields(model: &Model, row: &[f64]) -> Vec<f64> {
    let field = |(column, &cell): (&crate::data::Column, &f64)| match &column.kind {
        Kind::Number => cell,
        Kind::Integer(integer) => {
            let (least, greatest) = integer.bounds();
            (cell as i128).clamp(least.max(-1 << 62), greatest.min(1 << 62)) as f64
        }
        Kind::Bool => f64::from(cell > 0.0),
        category => category.admit(cell),
    };
    model.schema.inputs().iter().zip(row).map(field).collect()
}

impl Program {
    fn new(cases: Vec<(Model, Vec<Vec<f64>>)>) -> Self {
        let mut program = Self { folder: TempDir::new().unwrap(), outputs: Vec::new() };
        let (mut source, mut main, mut input) = (PRELUDE.to_owned(), String::new(), Vec::new());
        for (number, (mut model, rows)) in cases.into_iter().enumerate() {
            model.emit.name = format!("m{number}");
            let header = c::header(&model).unwrap();
            fs::write(program.folder.path().join(format!("m{number}.h")), &header).unwrap();
            let extras = Extras::of(&model, &header);
            // The second inclusion tries the guard.
            put!(
                source,
                "#include \"m{number}.h\"\n#include \"m{number}.h\"\n{}",
                driver(&model, extras)
            );
            put!(
                main,
                "for (int row = 0; row < {}; row++) run_m{number}();\nlabels_m{number}();",
                rows.len()
            );

            let mut outputs = Vec::new();
            for row in rows {
                let fields = as_fields(&model, &row);
                let of_fields = expected(&model, &fields);
                outputs.extend(expected(&model, &row).iter().chain(&of_fields));
                outputs.extend(
                    of_fields[1..].iter().filter(|_| extras.bytes).map(|p| (p * 255.0).round()),
                );
                outputs.extend(extras.fixed.then_some(of_fields[0]));
                input.extend(row.iter().chain(&fields).flat_map(|cell| cell.to_ne_bytes()));
            }
            let labels = (0..model.schema.inputs().len()).flat_map(|id| tried_labels(&model, id));
            outputs.extend(labels.map(|(_, level)| level.map_or(-1.0, f64::from)));
            program.outputs.extend(outputs.into_iter().map(|value| (number, value)));
        }
        fs::write(
            program.folder.path().join("main.c"),
            format!("{source}int main(void) {{\n{main}}}\n"),
        )
        .unwrap();
        fs::write(program.folder.path().join("input"), input).unwrap();
        program
    }

    fn at_every_edge(models: Vec<Model>) -> Self {
        Self::new(models.into_iter().map(|model| (model.clone(), probes(&model, 100))).collect())
    }

    fn check(&self, compiler: &str, flags: &str) {
        let folder: &Path = self.folder.path();
        silently(compiler, folder, &format!("{WARNINGS} {flags} main.c -o main"));
        let input = fs::File::open(folder.join("input")).unwrap();
        let output = Command::new(folder.join("main")).stdin(input).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && said.is_empty(), "{compiler} {flags}: {said}");
        assert_eq!(output.stdout.len(), 8 * self.outputs.len());
        for (bytes, &(model, wanted)) in output.stdout.chunks(8).zip(&self.outputs) {
            let given = f64::from_ne_bytes(bytes.try_into().unwrap());
            assert_eq!(
                given.to_bits(),
                wanted.to_bits(),
                "{compiler} {flags}, model {model}: {given} for {wanted}"
            );
        }
    }
}

/// Which of the functions that need no float a header has.
#[derive(Clone, Copy)]
struct Extras {
    bytes: bool,
    fixed: bool,
}

impl Extras {
    fn of(model: &Model, header: &str) -> Self {
        let has = |function| header.contains(&format!("{}_{function}(", model.emit.name));
        Self { bytes: has("predict_proba_u8"), fixed: has("predict_fixed") }
    }
}

fn tried_labels(model: &Model, column: usize) -> impl Iterator<Item = (String, Option<u32>)> {
    raw_labels(model, column).into_iter().rev().take(130)
}

/// The functions that answer one row, and that look up labels.
fn driver(model: &Model, extras: Extras) -> String {
    let (m, schema, names) = (&model.emit.name, &model.schema, c::names(model).unwrap());
    let float = if schema.float == Float::F32 { "float" } else { "double" };
    let (count, width) = (schema.inputs().len(), schema.width());
    let (mut fields, mut labels) = (String::new(), String::new());
    for (id, field) in names.fields.iter().enumerate().take(count) {
        let Some(names) = &names.enums[id] else {
            put!(fields, "x.{field} = (__typeof__(x.{field}))given[{id}];");
            continue;
        };
        let name = format!("{m}_{}", names.name);
        put!(fields, "x.{field} = given[{id}] >= 0 ? ({name})(int)given[{id}] : {name}_missing;");
        for (text, _) in tried_labels(model, id) {
            let bytes: String = text.bytes().map(|byte| format!("\\{byte:03o}")).collect();
            put!(labels, "put({name}_from_label(\"{bytes}\"));");
        }
    }
    let list = |call: String, item_type| {
        format!(
            "{{ {item_type} out[{width}]; {call}; for (int k = 0; k < {width}; k++) put((double)out[k]); }}\n"
        )
    };
    let mut calls = String::new();
    for (suffix, argument) in [("_row", "row"), ("", "&x")] {
        put!(calls, "put((double){m}_predict{suffix}({argument}));");
        calls.extend(
            schema
                .classes()
                .map(|_| list(format!("{m}_predict_proba{suffix}({argument}, out)"), float)),
        );
    }
    calls.extend(extras.bytes.then(|| list(format!("{m}_predict_proba_u8(&x, out)"), "uint8_t")));
    if extras.fixed {
        put!(calls, "put(__builtin_ldexp((double){m}_predict_fixed(&x), -{m}_fraction_bits));");
    }
    format!(
        "static void run_{m}(void) {{
            static {float} row[{count} + 1];
            static {m}_Features x;
            get({count});
            for (int k = 0; k < {m}_Features_count; k++) row[k] = ({float})given[k];
            get({count});
            {fields}{calls}
        }}
        static void labels_{m}(void) {{ {labels} }}"
    )
}

#[test]
#[ignore = "needs gcc and clang"]
fn every_kind_of_model_gives_the_trainers_bits() {
    let mut models = models_of_every_kind();
    models.push(shapes::awkward());
    // Optimising takes minutes, so it gets every third model.
    let sample = Program::at_every_edge(models.iter().step_by(3).cloned().collect());
    let program = Program::at_every_edge(models);
    program.check("gcc", "-std=c99 -O0 -fsanitize=address,undefined -fno-sanitize-recover=all");
    program.check("clang++", "-x c++ -std=c++11 -O0");
    // In its own dialect gcc fuses a product with a sum wherever the processor can.
    sample.check("gcc", "-std=gnu99 -O2 -march=native");
    sample.check("clang", "-std=c99 -O3 -march=native -ffp-contract=fast");
    sample.check("g++", "-x c++ -std=c++20 -Os");
}

#[test]
#[ignore = "needs gcc and clang"]
fn the_deepest_and_widest_models() {
    let rows = |count: usize, width: usize| -> Vec<Vec<_>> {
        let cell = |at: usize| if at == 1 { f64::NAN } else { (at * 7_919 % 10_007) as f64 };
        (0..count).map(|row| (0..width).map(|id| cell(row + id)).collect()).collect()
    };
    let program = Program::new(vec![
        (shapes::deep(5_000), rows(50, 1)),
        (shapes::levels(2_000), rows(300, 1)),
        (shapes::columns(5_000), rows(3, 5_000)),
    ]);
    program.check("gcc", "-std=c99 -O1");
    program.check("clang", "-std=c99 -O0");
}

#[test]
#[ignore = "needs gcc and clang"]
fn a_header_compiles_alone_and_refuses_fast_math() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("m.c"), c::header(&samples::random(7)).unwrap()).unwrap();
    for compiler in ["gcc", "clang"] {
        silently(compiler, folder.path(), &format!("{WARNINGS} -std=c99 -ffreestanding -c m.c"));
        let fast =
            Command::new(compiler).args(["-ffast-math", "-c", "m.c"]).current_dir(&folder).output();
        assert!(
            String::from_utf8_lossy(&fast.unwrap().stderr).contains("changes this model's answers")
        );
        silently(compiler, folder.path(), "-ffast-math -DTREESPEC_INEXACT -c m.c");
    }
}
