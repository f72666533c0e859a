//! A spec means the same however an editor saves it.

use crate::common::Sandbox;

const SPEC: &str = "# Größe\n[data]\npath = 'data.csv'\ntarget = 'species'\n\n\
                    [[prune]]\nmethod = 'hs'\nlambda = 10.0\n";

fn model_of(spec: impl AsRef<[u8]>) -> serde_json::Value {
    let sandbox = Sandbox::with_dataset("penguins", "");
    sandbox.write("spec.toml", spec);
    sandbox.ok(&["train", "spec.toml", "-o", "model.tree.json"]);
    serde_json::from_str(&sandbox.read("model.tree.json")).unwrap()
}

#[test]
fn encodings_and_line_ends_leave_no_trace() {
    let marked = format!("\u{feff}{SPEC}");
    let expected = model_of(SPEC);
    for saved in [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
        SPEC.replace('\n', "\r\n").into_bytes(),
        SPEC.replace('\n', "\r").into_bytes(),
    ] {
        assert_eq!(model_of(saved), expected);
    }
}

#[test]
fn other_spellings_give_the_same_tree() {
    let expected = model_of(SPEC);
    for (usual, other) in [("[[prune]]", "[prune]"), ("10.0", "10"), ("species", "SPECIES")] {
        assert_eq!(model_of(SPEC.replace(usual, other))["members"], expected["members"]);
    }
}

#[test]
fn another_encoding_is_refused_with_its_line() {
    let sandbox = Sandbox::empty();
    sandbox.write("spec.toml", b"[data]\n# Gr\xf6\xdfe\n");
    let printed = sandbox.fails(&["train", "spec.toml"]);
    assert!(printed.contains("not UTF-8") && printed.contains("spec.toml:2"), "{printed}");
}

#[test]
fn the_json_schema_describes_every_key() {
    let schema = Sandbox::empty().json(&["schema"]);
    let tables = schema["properties"].as_object().unwrap();
    assert!(tables.contains_key("stop") && tables.contains_key("emit"));
    for table in tables.values() {
        let table = table.pointer("/anyOf/1").unwrap_or(table);
        assert_eq!(table["additionalProperties"], false);
        assert!(
            table["properties"]
                .as_object()
                .unwrap()
                .values()
                .all(|key| key["description"].is_string())
        );
    }
    assert_eq!(tables["data"]["required"], serde_json::json!(["path", "target"]));
}

#[test]
fn the_json_schema_demands_a_method_only_where_no_grid_could_give_it() {
    let schema = Sandbox::empty().json(&["schema"]);
    assert_eq!(schema["if"], serde_json::json!({ "not": { "required": ["tune"] } }));
    assert_eq!(schema["then"]["properties"]["ensemble"]["required"], serde_json::json!(["method"]));
    assert_eq!(schema["properties"]["ensemble"].get("required"), None);
}
