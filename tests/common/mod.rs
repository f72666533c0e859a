//! A scratch folder in which to run the binary as a user would. Declare it as `pub mod common;`.

pub mod user;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

/// A path inside the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A temporary folder that commands run in.
pub struct Sandbox(TempDir);

impl Sandbox {
    /// A folder with nothing in it.
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with `data.csv` and `spec.toml`. The spec opens with `[data]` and its `path`, and
    /// goes on with `rest`.
    pub fn new(csv: impl AsRef<[u8]>, rest: &str) -> Self {
        let sandbox = Self::empty();
        sandbox.write("data.csv", csv);
        sandbox.write("spec.toml", format!("[data]\npath = \"data.csv\"\n{rest}\n"));
        sandbox
    }

    /// As [`Self::new`], with one of the datasets in `specs/data`.
    pub fn with_dataset(name: &str, rest: &str) -> Self {
        Self::new(fs::read(repository(&format!("specs/data/{name}.csv"))).unwrap(), rest)
    }

    /// A path inside the folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and any folders above it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Writes the model of `spec.toml`, which has one number and two classes, with its tree replaced
    /// by a chain. Training would break so long a chain, but another tool's model may have one.
    pub fn write_chain(&self, name: &str, depth: usize) {
        let mut model = self.json(&["train", "spec.toml", "-o", "-"]);
        let leaf = |x: usize| json!({ "rows": 1, "totals": [x % 2, 1 - x % 2] });
        let split = |x: usize| {
            let (test, rows) = (json!({ "at_most": x as f64 + 0.5 }), depth + 2 - x);
            let split = json!({ "column": 0, "test": test, "gap": { "branch": 1 }, "branches": 2 });
            json!({ "split": split, "rows": rows, "totals": [rows / 2, rows - rows / 2] })
        };
        let nodes = (1..=depth).flat_map(|x| [split(x), leaf(x)]).chain([leaf(depth + 1)]);
        model["members"][0]["nodes"] = nodes.collect();
        model.as_object_mut().unwrap().remove("checksum");
        self.write(name, model.to_string());
    }

    /// A file's text.
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The binary, set to run in the folder without the cache.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_treespec"));
        command.args(args).current_dir(self.0.path());
        command.env("TREESPEC_CACHE", "off").env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs the binary.
    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }

    /// The stdout of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.run(args).expect(0).stdout
    }

    /// The JSON that a run prints.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.ok(args)).unwrap()
    }

    /// The stderr of a run that must end with status 1.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        self.run(args).expect(1).stderr
    }
}

/// How a command ended.
pub struct Outcome {
    /// None if a signal ended it.
    pub status: Option<i32>,
    /// Its results.
    pub stdout: String,
    /// Its diagnostics.
    pub stderr: String,
}

impl Outcome {
    /// Runs any command to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Panics, showing the output, unless the command ended with `status`.
    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }
}
