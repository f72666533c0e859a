//! Runs the examples in the README and in `docs/`. `PAGE=shipping` runs one page.
//!
//! A page runs from top to bottom in a folder of its own, which starts with a copy of `specs/`, and
//! of `specs/data` as `data/`. What happens to a fenced block depends on its first line:
//!
//! | fence | |
//! |---|---|
//! | `toml`, opening with `# NAME.toml` or giving `data.path` | written, and checked as a spec |
//! | `toml`, opening with `# Cargo.toml` | parsed |
//! | any other `toml` | merged over the page's latest spec, and checked |
//! | `toml fails` | as above, but it must be refused |
//! | `c NAME`, `csv NAME`, `json NAME` | written to that file |
//! | `sh` | run, less the lines that build or fetch |
//! | `console` | each `$ command` is run, and must print what follows it; `…` skips anything |
//! | `rust` | compiled and run, with a module for each spec that it names as `NAME::` |
//! | `rust`, opening with `// build.rs` | the build script of the page's other Rust |
//! | `rust excerpt` | must be part of the code that the page's latest spec becomes |
//! | `text`, `json`, `python`, `r`, or any with `ignore` | left alone |
#![cfg(unix)]

pub mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use common::{Outcome, repository, user};
use rayon::prelude::*;
use toml::{Table, Value};

const DEFAULT_SPEC: &str = "[data]\npath = 'data/penguins.csv'\ntarget = 'species'";
const SKIPPED_PROGRAMS: [&str; 7] = ["cargo", "git", "rustup", "python", "benches/", ".ci/", "cd "];

type Checked = Result<(), String>;

#[test]
fn every_example_in_the_manual_works() {
    let workspace = user::scratch("docs");
    let pages: Vec<_> = pages().par_iter().map(|path| Page::run(path, &workspace)).collect();
    assert!(!pages.is_empty(), "no page matches");
    let mut faults: Vec<_> = pages.iter().flat_map(|page| page.faults.clone()).collect();
    let crates: Vec<_> = pages.iter().filter(|page| !page.programs.is_empty()).collect();

    let members: Vec<_> = crates.iter().map(|page| page.write_crate()).collect();
    let manifest = format!("[workspace]\nresolver = '3'\nmembers = {members:?}");
    fs::write(workspace.join("Cargo.toml"), manifest).unwrap();
    user::pin_versions(&workspace);
    for page in crates {
        let ran = succeeds(&mut user::cargo(&page.folder, &["run", "--quiet"]));
        faults.extend(ran.err().map(|fault| format!("{}, its Rust: {fault}", page.name)));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n\n"));
}

fn pages() -> Vec<PathBuf> {
    let folders = ["docs", "docs/guides", "docs/internals"].map(repository);
    let files = folders.iter().flat_map(fs::read_dir).flatten().map(|entry| entry.unwrap().path());
    let mut pages: Vec<_> = files.chain([repository("README.md")]).collect();
    pages.retain(|path| path.is_file() && path.extension().is_some_and(|end| end == "md"));
    if let Some(only) = env::var_os("PAGE") {
        pages.retain(|path| path.file_stem() == Some(&only));
    }
    pages.sort();
    pages
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let anchor = |heading: &str| -> String {
        let kept = heading.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
        kept.collect::<String>().trim().replace(' ', "-").to_lowercase()
    };
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0)) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let linked = fs::read_to_string(&target).unwrap_or_default();
            let mut headings = linked.lines().filter(|line| line.starts_with('#'));
            let is_found = wanted.is_empty() || headings.any(|heading| anchor(heading) == wanted);
            if !(link.contains("://") || target.exists() && is_found) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

struct Block {
    line: usize,
    info: String,
    text: String,
}

fn blocks(markdown: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut lines = markdown.lines().zip(1..);
    while let Some((opening, line)) = lines.next() {
        let Some((indent, info)) = opening.split_once("```") else { continue };
        if indent.trim().is_empty() {
            let inside = lines.by_ref().take_while(|(text, _)| text.trim() != "```");
            let text =
                inside.flat_map(|(text, _)| [text.strip_prefix(indent).unwrap_or(text), "\n"]);
            blocks.push(Block { line, info: info.to_owned(), text: text.collect() });
        }
    }
    blocks
}

struct Page {
    name: String,
    folder: PathBuf,
    /// The whole specs that it has written, the latest last.
    specs: Vec<String>,
    /// Each block of Rust by its line, as the inside of a module with a `main`.
    programs: Vec<(usize, String)>,
    faults: Vec<String>,
}

impl Page {
    fn run(path: &Path, workspace: &Path) -> Self {
        let within = path.strip_prefix(repository("")).unwrap().with_extension("");
        let name = within.to_string_lossy().to_lowercase().replace('/', "-");
        let folder = workspace.join(&name);
        copy_folder(&repository("specs"), &folder.join("specs"));
        copy_folder(&repository("specs/data"), &folder.join("data"));
        fs::create_dir(folder.join("src")).unwrap();
        let mut page = Self { name, folder, specs: vec![], programs: vec![], faults: vec![] };
        for block in blocks(&fs::read_to_string(path).unwrap()) {
            if let Err(fault) = page.block(&block) {
                page.faults.push(format!("{}:{}: {fault}", path.display(), block.line));
            }
        }
        page
    }

    fn block(&mut self, Block { line, info, text }: &Block) -> Checked {
        match info.split([' ', ',']).collect::<Vec<_>>()[..] {
            [_, "ignore"] | ["text" | "json" | "python" | "r" | "csv"] => Ok(()),
            ["toml"] => self.toml(text, 0),
            ["toml", "fails"] => self.toml(text, 1),
            ["c" | "csv" | "json", name] => self.write(name, text),
            ["sh"] => succeeds(&mut self.shell(text)).map(drop),
            ["console"] => self.console(text),
            ["rust"] if text.starts_with("// build.rs") => self.write("build.rs", text),
            ["rust"] => self.rust(*line, text),
            ["rust", "excerpt"] => {
                let spec = self.specs.last().map_or("specs/penguins.toml", String::as_str);
                occurs_in(text, &succeeds(&mut self.shell(&format!("treespec compile {spec}")))?)
            }
            _ => Err(format!("a fence marked `{info}` is of no kind that this test knows")),
        }
    }

    fn toml(&mut self, text: &str, status: i32) -> Checked {
        let comment = text.strip_prefix("# ").and_then(|rest| rest.split_whitespace().next());
        let named = comment.filter(|name| name.ends_with(".toml"));
        let table = match text.parse::<Table>() {
            Err(_) if status == 1 => return Ok(()),
            parsed => parsed.map_err(|fault| fault.to_string())?,
        };
        if named.is_some_and(|name| name.ends_with("Cargo.toml")) {
            return Ok(());
        }
        let has_path = table.get("data").is_some_and(|data| data.get("path").is_some());
        let file = if let Some(name) = named.or(has_path.then_some("spec.toml")) {
            self.write(name, text)?;
            self.specs.extend((status == 0).then(|| name.to_owned()));
            name.to_owned()
        } else {
            let latest = self.specs.last().map(Path::new);
            let base = latest.map_or(DEFAULT_SPEC.into(), |spec| self.read(spec));
            let mut merged: Table = base.parse().unwrap();
            merge(&mut merged, table);
            let file = latest.unwrap_or(Path::new("")).with_file_name("fragment.toml");
            self.write(file.to_str().unwrap(), &merged.to_string())?;
            file.display().to_string()
        };
        ends_with(status, &mut self.shell(&format!("treespec check {file}"))).map(drop)
    }

    fn console(&self, text: &str) -> Checked {
        for exchange in format!("\n{text}").split("\n$ ").skip(1) {
            let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
            let ran = Outcome::of(&mut self.shell(&format!("exec 2>&1\n{command}")));
            if ran.status != Some(0) && !shown.lines().any(|line| line.starts_with("error")) {
                return Err(format!("`{command}` failed:\n{}", ran.stdout));
            }
            occurs_in(shown, &ran.stdout)?;
        }
        Ok(())
    }

    fn rust(&mut self, line: usize, text: &str) -> Checked {
        let declares = |line: &&str| {
            line.starts_with("mod ") && line.contains(';')
                || ["include!", "treespec_macros::"].iter().any(|start| line.starts_with(start))
        };
        let (declarations, statements): (Vec<_>, Vec<_>) = text.lines().partition(declares);
        let mut program = String::new();
        for declaration in &declarations {
            if let Some(module) = declaration.strip_prefix("mod ").and_then(|m| m.split(';').next())
            {
                program +=
                    &format!("#[path = {:?}] ", self.folder.join(format!("src/{module}.rs")));
            }
            program += &format!("{declaration}\n");
        }
        if declarations.is_empty() {
            for (module, spec) in self.modules_named_in(text) {
                let file = self.folder.join(format!("src/{module}_{line}.rs"));
                succeeds(&mut self.shell(&format!("treespec compile {spec} -o {file:?}")))?;
                program += &format!("#[path = {file:?}] mod {module};\n");
            }
        }
        let text = statements.join("\n");
        let call = if text.contains("fn main(") {
            "assert_eq!(std::process::Termination::report(main()), std::process::ExitCode::SUCCESS);"
        } else {
            ""
        };
        program += &format!("pub fn run() -> Result<(), Box<dyn std::error::Error>> {{\n{text}\n");
        self.programs.push((line, format!("{program}{call} Ok(()) }}")));
        Ok(())
    }

    /// The page's own specs come before those in `specs/`.
    fn modules_named_in(&self, text: &str) -> Vec<(String, String)> {
        let shipped = fs::read_dir(repository("specs")).unwrap();
        let shipped =
            shipped.map(|entry| format!("specs/{}", entry.unwrap().file_name().display()));
        let mut modules: Vec<(String, String)> = Vec::new();
        for spec in self.specs.iter().rev().cloned().chain(shipped.filter(|f| f.ends_with(".toml")))
        {
            let table: Table = self.read(Path::new(&spec)).parse().unwrap();
            let given = table.get("emit").and_then(|emit| emit.get("name")?.as_str());
            let module = given.or(Path::new(&spec).file_stem().and_then(|stem| stem.to_str()));
            let module = module.unwrap().to_owned();
            let is_new = modules.iter().all(|(known, _)| *known != module);
            if is_new && text.contains(&format!("{module}::")) {
                modules.push((module, spec));
            }
        }
        modules
    }

    fn write_crate(&self) -> &str {
        let (name, library, macros) = (&self.name, user::library(), user::macros());
        let manifest = format!(
            "package = {{ name = 'docs-{name}', edition = '2024' }}\n\
             [build-dependencies]\n{library}\n\
             [dependencies]\n{library}\n{macros}\n\
             serde = {{ version = '1', features = ['derive'] }}\nserde_json = '1'"
        );
        let (mut modules, mut calls) = (String::new(), String::new());
        for (line, program) in &self.programs {
            modules += &format!("mod line_{line} {{\n{program}\n}}\n");
            calls += &format!("line_{line}::run().unwrap();\n");
        }
        self.write("Cargo.toml", &manifest).unwrap();
        self.write("src/main.rs", &format!("#![allow(unused)]\n{modules}fn main() {{\n{calls}}}"))
            .unwrap();
        name
    }

    fn shell(&self, script: &str) -> Command {
        let script = script.replace("cargo run --release -- ", "treespec ").replace("\\\n", "");
        let is_run = |line: &&str| !SKIPPED_PROGRAMS.iter().any(|name| line.starts_with(name));
        let binaries = Path::new(env!("CARGO_BIN_EXE_treespec")).parent().unwrap();
        let mut shell = Command::new("sh");
        shell.arg("-ec").arg(script.lines().filter(is_run).collect::<Vec<_>>().join("\n"));
        shell.env("PATH", format!("{}:{}", binaries.display(), env::var("PATH").unwrap()));
        // A page's examples may write to the home folder, as installing completions does.
        shell.env("HOME", &self.folder).env("TREESPEC_CACHE", self.folder.join("cache"));
        shell.env_remove("CLICOLOR_FORCE").current_dir(&self.folder);
        shell
    }

    fn read(&self, file: &Path) -> String {
        fs::read_to_string(self.folder.join(file)).unwrap()
    }

    fn write(&self, file: &str, text: &str) -> Checked {
        let path = self.folder.join(file);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(&path, text))
            .map_err(|fault| format!("{file}: {fault}"))
    }
}

fn succeeds(command: &mut Command) -> Result<String, String> {
    ends_with(0, command)
}

fn ends_with(status: i32, command: &mut Command) -> Result<String, String> {
    let ran = Outcome::of(command);
    if ran.status == Some(status) {
        return Ok(ran.stdout);
    }
    Err(format!("the status is {:?}, not {status}:\n{}", ran.status, ran.stderr))
}

/// Whether each line of `shown` is in `actual`, in order, whatever the spacing.
fn occurs_in(shown: &str, actual: &str) -> Checked {
    let tidy = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    let tidy_actual = tidy(actual);
    let mut rest = tidy_actual.as_str();
    for piece in shown.replace("...", "…").split(['\n', '…']).map(tidy).filter(|text| text != "//")
    {
        let found = rest.split_once(&piece);
        (_, rest) = found.ok_or_else(|| format!("`{piece}` is not in its place in:\n{actual}"))?;
    }
    Ok(())
}

fn merge(base: &mut Table, over: Table) {
    for (key, value) in over {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(over)) => merge(inner, over),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &to.join(entry.file_name()));
        } else {
            fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}
