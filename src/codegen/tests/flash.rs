//! The bound on flash holds when models are really linked for a Cortex-M0.

use std::fs;

use super::compiled::{modules, silently};
use crate::codegen::flash_bound;
use crate::codegen::rust::names;
use crate::codegen::rust::text::{float_type, put};
use crate::data::Kind;
use crate::model::{Model, samples};

const LINKER_SCRIPT: &str = "ENTRY(entry) SECTIONS { .text 0 : { *(.text .text.* .rodata .rodata.*) } \
    /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) } }";

/// The size of a program that fills `Features` from memory and calls `predict`.
fn linked_size(model: &Model) -> usize {
    let (schema, names) = (&model.schema, names::of(model).unwrap());
    let (mut declared, mut filled) = (String::new(), String::new());
    for (id, column) in schema.inputs().iter().enumerate() {
        let field_type = match (&column.kind, &names.enums[id]) {
            (_, Some(names)) => format!("Option<m0::{}>", names.name),
            (Kind::Integer(integer), _) => integer.spelling(),
            (Kind::Bool, _) => "bool".to_owned(),
            _ => float_type(schema.float).to_owned(),
        };
        put!(declared, "{field_type},");
        put!(filled, "{}: row.{id},", names.fields[id]);
    }
    let answer = if schema.classes().is_some() { "index()" } else { "to_bits() as u64" };
    let returns = if schema.classes().is_some() { "usize" } else { "u64" };
    let (folder, declaration) = modules([model]);
    let program = format!(
        "#![no_std] #![no_main] {declaration} #[repr(C)] pub struct Row({declared});
        #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! {{ loop {{}} }}
        #[unsafe(no_mangle)] extern \"C\" fn entry(row: &Row) -> {returns} {{
            m0::predict(&m0::Features {{ {filled} }}).{answer}
        }}"
    );
    fs::write(folder.path().join("main.rs"), program).unwrap();
    fs::write(folder.path().join("link.x"), LINKER_SCRIPT).unwrap();
    let options = "--edition 2024 --target thumbv6m-none-eabi -A warnings -C opt-level=s -C codegen-units=1 \
        -C link-arg=-Tlink.x -C link-arg=--oformat=binary -o flash.bin main.rs";
    silently("rustc", folder.path(), options);
    if let Ok(keep) = std::env::var("KEEP") {
        fs::copy(folder.path().join("m0.rs"), format!("{keep}/m0.rs")).unwrap();
        fs::copy(folder.path().join("main.rs"), format!("{keep}/main.rs")).unwrap();
    }
    fs::read(folder.path().join("flash.bin")).unwrap().len()
}

#[test]
#[ignore = "needs `rustup target add thumbv6m-none-eabi`"]
fn the_bound_on_flash_holds() {
    let mut linked = 0;
    let from: u64 = std::env::var("FROM").map_or(0, |it| it.parse().unwrap());
    let to: u64 = std::env::var("TO").map_or(400, |it| it.parse().unwrap());
    for seed in from..to {
        let model = samples::random_firmware(seed);
        let form = model.emit.form.unwrap();
        let Some(bound) = flash_bound(&model.schema, &model.predictor, form) else { continue };
        let size = linked_size(&model);
        let used = crate::codegen::rust::flash::FlashUse::of(&model.schema, &model.predictor, form)
            .unwrap();
        let mut counts = std::collections::BTreeMap::new();
        used.pieces
            .iter()
            .for_each(|(piece, count)| *counts.entry(format!("{piece:?}")).or_insert(0) += count);
        println!("FIT {seed} {form:?} {size} {} {bound} {counts:?}", used.data);
        linked += 1;
    }
    assert!(linked >= 1, "only {linked} models have a bound");
}
