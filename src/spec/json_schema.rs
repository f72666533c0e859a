//! The keys as a JSON Schema, with which editors complete and check a spec.

use serde_json::{Value, json};

use super::resolve::grid::TUNABLE_TABLES;
use super::syntax::keys::SPEC;
use super::syntax::shape::{High, Key, Low, Shape};

pub(crate) fn json_schema() -> Value {
    let mut schema = of_shape(SPEC);
    // A grid may supply a `method`, so only a spec without one is held to its required keys.
    let untuned = TUNABLE_TABLES.map(|name| (name, schema["properties"][name].clone()));
    for name in TUNABLE_TABLES {
        require_nothing(&mut schema["properties"][name]);
    }
    schema["if"] = json!({ "not": { "required": ["tune"] } });
    schema["then"] = json!({ "properties": Value::from_iter(untuned) });
    schema["anyOf"] = json!([{ "required": ["data"] }, { "required": ["import"] }]);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("treespec");
    schema["description"] = json!("A decision tree to train, prune and compile to Rust.");
    schema.sort_all_objects();
    schema
}

fn require_nothing(schema: &mut Value) {
    match schema {
        Value::Object(fields) => {
            fields.remove("required");
            fields.values_mut().for_each(require_nothing);
        }
        Value::Array(items) => items.iter_mut().for_each(require_nothing),
        _ => {}
    }
}

fn of_key(key: &Key) -> (String, Value) {
    let mut schema = of_shape(key.shape);
    schema["description"] = json!(key.description());
    (key.name.to_owned(), schema)
}

fn of_shape(shape: Shape) -> Value {
    match shape {
        Shape::Text => json!({ "type": "string" }),
        Shape::Label => json!({ "type": ["string", "number", "boolean"] }),
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Number(low, high) => {
            let mut schema = match low {
                Low::AtLeast(bound) => json!({ "type": "number", "minimum": bound }),
                Low::Above(bound) => json!({ "type": "number", "exclusiveMinimum": bound }),
            };
            match high {
                High::AtMost(bound) => schema["maximum"] = json!(bound),
                High::Below(bound) => schema["exclusiveMaximum"] = json!(bound),
                High::Finite => {}
            }
            schema
        }
        Shape::Whole(least, most) => {
            json!({ "type": "integer", "minimum": least, "maximum": most })
        }
        Shape::Choice(choices) => json!({ "type": "string", "enum": choices.names() }),
        Shape::List(item) => json!({ "type": "array", "items": of_shape(*item) }),
        Shape::Steps(step) => json!({ "anyOf": [of_shape(Shape::List(step)), of_shape(*step)] }),
        Shape::Map(value) => json!({ "type": "object", "additionalProperties": of_shape(*value) }),
        Shape::Table(keys) => {
            let required = keys.iter().filter(|key| key.is_required);
            json!({
                "type": "object",
                "properties": Value::from_iter(keys.iter().map(of_key)),
                "required": Value::from_iter(required.map(|key| key.name)),
                "additionalProperties": false,
            })
        }
        Shape::Either(shapes) => {
            json!({ "anyOf": Value::from_iter(shapes.iter().copied().map(of_shape)) })
        }
        Shape::Grid => json!({
            "type": "object",
            "minProperties": 1,
            "properties": Value::from_iter(TUNABLE_TABLES.into_iter().flat_map(axes)),
            "additionalProperties": { "type": ["array", "object"], "minItems": 1 },
        }),
    }
}

/// The keys of a table as `tune.grid` spells them, each taking a list.
fn axes(table: &str) -> Vec<(String, Value)> {
    let keys = SPEC.key(table).map_or(&[][..], |table| table.shape.keys());
    let step = if table == "prune" { ".0" } else { "" };
    let axis = |(name, schema): (String, Value)| {
        let about = schema["description"].clone();
        let list = json!({ "type": "array", "minItems": 1, "items": schema, "description": about });
        (format!("{table}{step}.{name}"), list)
    };
    keys.iter().map(of_key).map(axis).collect()
}
