//! Any bytes, as an XGBoost, LightGBM or ONNX file.
#![no_main]

use treespec::Model;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Model::from_bytes(bytes) {
        Err(error) => assert!(error.to_string().starts_with("error")),
        // A few bytes can declare a million features, which only makes the search slow.
        Ok(model) if model.features().len() > 1_000 => {}
        Ok(model) => {
            let rows = [0.0, 1.0, 1e9, f64::NAN].map(|cell| vec![cell; model.features().len()]);
            model.predict_rows(&[&rows[..]; 16].concat()).unwrap();
            // This may be refused, as by `emit.max_nodes`.
            let _ = model.to_rust();
            let saved = model.to_json();
            assert_eq!(Model::from_json(&saved).unwrap().to_json(), saved);
        }
    }
});
