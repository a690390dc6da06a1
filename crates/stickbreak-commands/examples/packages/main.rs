//! Writes the functions of the R and Python packages, and their help, from the options that the commands declare.
//!
//! Run `cargo run --example packages` after changing an option. With `-- --check` it only lists the stale files.

mod function;
mod prose;
mod python;
mod r;

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::ExitCode,
};

use function::Function;
use stickbreak_commands::embed::Language;

const NOTICE: &str = "Generated from the Rust options by `cargo run --example packages`. Do not edit.";

/// Each file's path in the repository, and what it should hold.
fn files(root: &Path) -> io::Result<Vec<(PathBuf, String)>> {
    let in_r = Function::all(Language::R);
    let mut files = vec![
        ("python/stickbreak/_commands.py".into(), python::module(&Function::all(Language::Python))),
        ("r/R/commands.R".into(), r::source(&in_r)),
        // A package holds copies of these, since Git on Windows makes no links.
        ("python/LICENSE".into(), fs::read_to_string(root.join("LICENSE"))?),
    ];
    for function in &in_r {
        let example = root.join(format!("r/examples/sb_{}.R", function.name));
        let example = example.exists().then(|| fs::read_to_string(example)).transpose()?;
        files.push((format!("r/man/sb_{}.Rd", function.name).into(), r::page(function, example.as_deref())));
    }
    for entry in fs::read_dir(root.join("examples"))? {
        let entry = entry?;
        files.push((Path::new("r/inst/extdata").join(entry.file_name()), fs::read_to_string(entry.path())?));
    }
    Ok(files)
}

fn main() -> io::Result<ExitCode> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let only_checks = std::env::args().any(|word| word == "--check");
    let mut stale = files(&root)?;
    stale.retain(|(path, text)| fs::read_to_string(root.join(path)).ok().as_ref() != Some(text));
    for (path, text) in &stale {
        if only_checks {
            eprintln!("{} is stale; run: cargo run --example packages", path.display());
        } else {
            fs::write(root.join(path), text)?;
            eprintln!("Wrote {}", path.display());
        }
    }
    Ok(if only_checks && !stale.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
