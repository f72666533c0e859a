use super::*;

fn module(setting: &str) -> Result<String, Error> {
    let sandbox = Sandbox::new(STEPS, "");
    try_in(&sandbox, &[REGRESSION, UNPRUNED, setting])?;
    Ok(treespec::expand(&sandbox.path("spec.toml"), &|_| {})?.source)
}

#[test]
fn each_key_shows_in_the_module() {
    let usual = module("").unwrap();
    for (setting, code) in [
        ("emit.name = 'stairs'", "pub mod stairs"),
        ("emit.visibility = 'pub(crate)'", "pub(crate) mod spec"),
        ("emit.form = 'selects'", "pick("),
        ("emit.serde = true", "Deserialize"),
        ("emit.rename.x = 'distance'", "pub distance: f64"),
    ] {
        assert!(module(setting).unwrap().contains(code) && !usual.contains(code), "{setting}");
    }
}

#[test]
fn max_nodes() {
    assert!(module("emit.max_nodes = 7").is_ok());
    assert!(module("emit.max_nodes = 6").unwrap_err().to_string().contains("reaches 7 nodes"));
}
