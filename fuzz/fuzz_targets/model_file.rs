//! Any text, as a model file.
#![no_main]

use treespec::Model;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A checksum would turn away every mutation that is a valid model.
    let unsealed = text.split_once(",\n  \"checksum\"").map(|(before, _)| format!("{before}}}"));
    match Model::from_json(unsealed.as_deref().unwrap_or(text)) {
        Err(error) => assert!(error.to_string().starts_with("error")),
        Ok(model) => {
            for cell in [0.0, 1.0, 1e9, f64::NAN] {
                model.predict_row(&vec![cell; model.features().len()]).unwrap();
            }
            // This may be refused, as by `emit.max_nodes`.
            let _ = model.to_rust();
            let saved = model.to_json();
            assert_eq!(Model::from_json(&saved).unwrap().to_json(), saved);
        }
    }
});
