//! The real binary, run in scratch folders.

mod assessment;
mod fixture;
mod folders;
mod input;
mod meta;
mod options;
mod saved;
#[cfg(unix)]
mod stopping;

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

/// Too few draws to converge, which is all that a test of input and output needs.
const BRIEF: &str = "--seed 1 --chains 2 --draws 10";

/// A folder that holds a copy of the examples.
struct Scratch(TempDir);

struct Output {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Scratch {
    fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        for (name, bytes) in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples")) {
            scratch.write(&name, bytes);
        }
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        files(&self.path(folder))
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_stickbreak"));
        command.args(line.split_whitespace()).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    fn run(&self, line: &str) -> Output {
        Output::of(&mut self.command(line))
    }

    /// Runs a brief fit, which ends with its results written but not converged.
    #[track_caller]
    fn fit(&self, line: &str) -> Output {
        self.run(&format!("{line} {BRIEF}")).ends(3, &["has not converged"])
    }

    /// Checks that a command is refused with these words, and changes no file.
    #[track_caller]
    fn refuses(&self, line: &str, parts: &[&str]) {
        let before = self.files("");
        assert_eq!(self.run(line).ends(2, parts).stdout, "");
        assert!(self.files("") == before, "{line} changed some files");
    }
}

impl Output {
    fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Checks the exit status, and that standard error has these words.
    #[track_caller]
    fn ends(self, code: i32, parts: &[&str]) -> Self {
        assert_eq!(self.code, code, "{}", self.stderr);
        parts.iter().for_each(|part| assert!(self.stderr.contains(part), "{part:?} is not in: {}", self.stderr));
        self
    }

    #[track_caller]
    fn says(self, parts: &[&str]) -> Self {
        parts.iter().for_each(|part| assert!(self.stdout.contains(part), "{part:?} is not in: {}", self.stdout));
        self
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// Every file under a folder, by its path from there.
fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut found = BTreeMap::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            found.extend(files(&entry.path()).into_iter().map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        } else {
            found.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    found
}

#[test]
fn a_default_fit_converges_and_fills_its_folder() {
    let scratch = Scratch::new();
    let output = scratch.run("irt lsat7.csv --seed 1").ends(0, &[]);
    assert_eq!(output.stderr, "");
    output.says(&["Converged", "Items: item1, item2, item3, item4, item5.", "expects", "reliability", "lsat7-run"]);
    let manifest = scratch.json("lsat7-run/run.json");
    assert_eq!((&manifest["format_version"], &manifest["converged"]), (&2.into(), &true.into()));
    for (name, header) in [
        ("summary", "variable,mean,sd,q2.5,median,q97.5,mcse_mean,ess_bulk,ess_tail,rhat\n"),
        ("draws", ".chain,.iteration,.draw,"),
        ("units", "id,pm,sd,lower,upper,cb,gr,rank,"),
        ("items", "item,"),
        ("density", "theta,mean,lower,upper\n"),
        ("clusters", "k,prior,posterior\n"),
    ] {
        assert!(scratch.read(&format!("lsat7-run/{name}.csv")).starts_with(header), "{name}");
    }
}

#[test]
fn effects_say_which_columns_were_used_and_when_the_prior_does_the_work() {
    let scratch = Scratch::new();
    let output = scratch.run("effects eight_schools.csv --seed 1").ends(0, &[]);
    output.says(&["Estimates: estimate. Standard errors: se.", "a new unit", "the prior is doing the work"]);
    assert!(scratch.read("eight_schools-run/co_clustering.csv").starts_with("id,A,B,"));
}

#[test]
fn a_spent_budget_exits_with_three_and_names_what_failed() {
    let scratch = Scratch::new();
    let json = scratch.run("irt lsat7.csv --seed 1 --max-draws 20 --json").ends(3, &["clusters ("]).json();
    assert_eq!((&json["converged"], &json["failures"][0]["variable"]), (&false.into(), &"clusters".into()));
    assert_eq!(scratch.json("lsat7-run/run.json")["converged"], false);
}
