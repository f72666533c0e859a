//! The bound on flash holds when models are really linked for a Cortex-M0.

use std::fs;

use super::compiled::{modules, silently};
use crate::codegen::flash_bound;
use crate::codegen::rust::flash::FlashUse;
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
    fs::read(folder.path().join("flash.bin")).unwrap().len()
}

#[test]
#[ignore = "needs `rustup target add thumbv6m-none-eabi`"]
fn the_bound_on_flash_holds() {
    // Other seeds can be tried with, for example, `FLASH_SEEDS=400..800`.
    let seeds = std::env::var("FLASH_SEEDS").unwrap_or_else(|_| "0..400".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let link = |seed| {
        let model = samples::random_firmware(seed);
        let (schema, predictor, form) = (&model.schema, &model.predictor, model.emit.form.unwrap());
        let bound = flash_bound(schema, predictor, form).expect("firmware has a bound");
        let (size, used) = (linked_size(&model), FlashUse::of(schema, predictor, form).unwrap());
        println!(
            "seed {seed}, {form:?}: {size} of {bound} bytes, {} of data, {:?}",
            used.data, used.pieces
        );
        (size > bound).then_some(seed)
    };
    let too_large: Vec<u64> =
        (first.parse().unwrap()..end.parse().unwrap()).filter_map(link).collect();
    assert_eq!(too_large, [0; 0]);
}
