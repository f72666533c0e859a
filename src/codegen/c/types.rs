//! The struct of inputs, an enum for the classes and for each category, and the model's constants.

use super::header::Header;
use super::text::{Type, comment_text, integer_type, string_literal};
use crate::codegen::ir::{EnumNames, Inputs, Names, Reserved, Spellings, Verdict, View, model_id};
use crate::codegen::text::put;
use crate::data::{ColumnId, Kind};
use crate::model::Model;
use crate::support::error::Result;

/// The one field of a model without inputs, since C has no empty struct.
pub(super) const PLACEHOLDER: &str = "unused";

/// The keywords of C and C++, then the lower-case macros and types of compilers and usual headers.
const KEYWORDS: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char \
    char16_t char32_t char8_t class co_await co_return co_yield compl concept const const_cast \
    consteval constexpr constinit continue contract_assert decltype default delete do double \
    dynamic_cast else enum explicit export extern false float for friend goto if inline int long \
    mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires restrict return short signed sizeof static static_assert \
    static_cast struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq \
    complex errno far i386 imaginary int16_t int32_t int64_t int8_t interface linux \
    math_errhandling mips near noreturn small sparc stderr stdin stdout sun uint16_t uint32_t \
    uint64_t uint8_t unix";

/// Types and labels keep their capitals, so they meet none of the header's own lower-case names.
pub(in crate::codegen) fn names(model: &Model) -> Result<Names> {
    let is_keyword = |name: &str| KEYWORDS.split(' ').any(|keyword| keyword == name);
    let reserved = Reserved { is_keyword, types: "Class Features", variants: "" };
    Names::new(&model.schema, &model.emit.rename, reserved)
}

pub(super) fn write(header: &Header) {
    let schema = header.schema;
    if let (Some(names), Some(labels)) = (&header.names.class, schema.classes()) {
        let about = format!("The classes of `{}`.", comment_text(&schema.target.name));
        write_enum(header, names, labels, &about, false);
    }
    for (id, column) in schema.inputs().iter().enumerate() {
        if let (Some(names), Kind::Category { levels, .. }) =
            (&header.names.enums[id], &column.kind)
        {
            let about = format!("The labels of `{}`.", comment_text(&column.name));
            write_enum(header, names, levels, &about, true);
            write_from_label(header, names, id);
        }
    }
    write_features(header);
    write_constants(header);
}

fn write_enum(
    header: &Header,
    names: &EnumNames,
    labels: &[String],
    about: &str,
    can_be_missing: bool,
) {
    let name = header.name(&names.name);
    let mut lines = Vec::from_iter(can_be_missing.then(|| format!("    {name}_missing = -1")));
    let constants = names.variants.iter().zip(labels).enumerate();
    lines.extend(constants.map(|(index, (variant, label))| {
        format!("    {name}_{variant} = {index} /* {} */", comment_text(label))
    }));
    put!(
        header.declarations.borrow_mut(),
        "/* {about} */\ntypedef enum {{\n{}\n}} {name};\nenum {{ {name}_count = {} }};\n",
        lines.join(",\n"),
        labels.len(),
    );

    let texts = labels.iter().map(|label| string_literal(label));
    let table =
        header.table("labels", "char *const", None, ["NULL".to_owned()].into_iter().chain(texts));
    let body = format!(
        "unsigned entry = (unsigned)value + 1;\nreturn {table}[entry <= {} ? entry : 0];",
        labels.len()
    );
    let comment = "The text that stands for a value in the data, or NULL if there is none.";
    header.publish(comment, &format!("const char *{name}_label({name} value)"), &body);
}

fn write_from_label(header: &Header, names: &EnumNames, column: ColumnId) {
    let (name, Spellings { exact, loose, unseen }) =
        (header.name(&names.name), Spellings::of(header.schema, column));
    let body = if exact.is_empty() && loose.is_empty() {
        format!("(void)label;\nreturn {name}_missing;")
    } else {
        let entry = |(text, level): (&String, _)| format!("{{{}, {level}}}", string_literal(text));
        let item_type = header.helper("spelling", Type::DOUBLE);
        let table =
            header.table("spellings", &item_type, None, exact.iter().chain(&loose).map(entry));
        let arguments = format!("label, {table}, {}, {}, {unseen}", exact.len(), loose.len());
        format!("return ({name}){};", header.call("find_label", Type::DOUBLE, arguments))
    };
    let comment = "The value that a UTF-8 text stands for, by the rule that training has.";
    header.publish(comment, &format!("{name} {name}_from_label(const char *label)"), &body);
}

fn write_features(header: &Header) {
    let inputs = header.schema.inputs();
    let is_read = Inputs::new(header.schema, &header.model.predictor, View::Row).is_read;
    let mut out = header.declarations.borrow_mut();
    put!(out, "/* One row of inputs. */\ntypedef struct {{");
    for (id, column) in inputs.iter().enumerate() {
        let (field_type, missing) = match (&column.kind, &header.names.enums[id]) {
            (_, Some(names)) => (header.name(&names.name), ""),
            (Kind::Integer(integer), _) => (integer_type(*integer).to_owned(), ""),
            (Kind::Bool, _) => ("bool".to_owned(), ""),
            _ => (header.float.name().to_owned(), " NaN is missing."),
        };
        let unread = if is_read[id] { "" } else { " This model does not read it." };
        let (field, name) = (&header.names.fields[id], comment_text(&column.name));
        put!(out, "    {field_type} {field}; /* Column `{name}`.{missing}{unread} */");
    }
    if inputs.is_empty() {
        put!(out, "    char {PLACEHOLDER};");
    }
    put!(out, "}} {0};\nenum {{ {0}_count = {1} }};\n", header.name("Features"), inputs.len());
}

fn write_constants(header: &Header) {
    let float = header.float;
    let constant = |comment: &str, returns: &str, name: &str, value: String| {
        let signature = format!("{returns}{}(void)", header.name(name));
        header.publish(comment, &signature, &format!("return {value};"));
    };
    let (id, number) = (string_literal(&model_id(header.model)), format!("{} ", float.name()));
    constant(
        "A hash of the model's columns, trees and answers, for logs.",
        "const char *",
        "model_id",
        id,
    );
    let nan = header.call("nan", float, "").to_string();
    constant("NaN, for a number that is missing.", &number, "missing", nan);
    if let Verdict::Threshold { positive, at_least } = header.conclusion.verdict {
        let comment = format!(
            "The answer is {} if its probability is at least this.",
            header.class(positive)
        );
        constant(&comment, &number, "threshold", float.literal(at_least));
    }
}
