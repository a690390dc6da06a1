//! What may be replaced, and what may be opened.

use super::*;

#[test]
fn a_run_is_replaced_only_with_force_and_the_users_files_survive() {
    let scratch = Scratch::new();
    scratch.fit("irt lsat7.csv --out run");
    scratch.write("run/mine/notes.txt", "keep");
    scratch.refuses("effects eight_schools.csv --out run", &["run holds an earlier run", "--force"]);
    scratch.fit("effects eight_schools.csv --out run/ --force");
    assert_eq!(scratch.json("run/run.json")["kind"], "estimates");
    assert_eq!(scratch.read("run/mine/notes.txt"), "keep");
    assert!(!scratch.path("run/items.csv").exists());
    assert!(scratch.files("").keys().all(|name| !name.starts_with('.')), "nothing is left aside");
}

#[test]
fn nothing_but_a_run_is_ever_replaced() {
    let scratch = Scratch::new();
    scratch.write("thesis/chapter.txt", "precious");
    scratch.write("other/run.json", r#"{"format_version": 1}"#);
    for out in ["thesis", "other", "lsat7.csv", "."] {
        scratch.refuses(&format!("irt lsat7.csv --force --out {out}"), &["not a run folder"]);
    }
    fs::create_dir(scratch.path("empty")).unwrap();
    scratch.fit("effects eight_schools.csv --out empty");
    assert!(scratch.path("empty/run.json").exists());
}

#[test]
fn a_damaged_run_is_refused_by_name() {
    let scratch = Scratch::new();
    scratch.fit("irt lsat7.csv --out run");
    let is_read_back = |name: &str| {
        (name.starts_with("state/") && !name.contains("checkpoint")) || ["draws.csv", "run.json"].contains(&name)
    };
    for (name, bytes) in scratch.files("run").into_iter().filter(|(name, _)| is_read_back(name)) {
        let path = format!("run/{name}");
        scratch.write(&path, &bytes[..bytes.len() / 2]);
        scratch.refuses("resume run", &["the run run is damaged", &name]);
        fs::remove_file(scratch.path(&path)).unwrap();
        scratch.refuses("score run lsat7.csv", &[&name]);
        scratch.write(&path, bytes);
    }
    scratch.refuses("resume absent", &["no run folder named absent"]);
}

#[test]
fn a_manifest_that_was_edited_causes_no_panic() {
    let scratch = Scratch::new();
    scratch.fit("irt lsat7.csv --out run");
    let manifest = scratch.json("run/run.json");
    for (pointer, value) in [
        ("/seed", "2"),
        ("/kind", "\"values\""),
        ("/items", "[]"),
        ("/items/0/name", "\"other\""),
        ("/draws_per_chain", "[20, 0]"),
        ("/draws_per_chain", "[18446744073709551615, 21]"),
        ("/settings/chains", "3"),
        ("/model/test", "null"),
        ("/model/coefficients", r#"[{"centre": 0, "mean": 0, "variance": 1}]"#),
    ] {
        let mut edited = manifest.clone();
        *edited.pointer_mut(pointer).unwrap() = serde_json::from_str(value).unwrap();
        scratch.write("run/run.json", edited.to_string());
        scratch.refuses("resume run", &["the run run is damaged"]);
    }
}

#[test]
fn a_newer_run_is_neither_opened_nor_replaced() {
    let scratch = Scratch::new();
    scratch.write("later/run.json", r#"{"format_version": 3, "stickbreak_version": "9.0.0"}"#);
    for line in ["resume later", "score later lsat7.csv", "irt lsat7.csv --out later --force"] {
        scratch.refuses(line, &["later has format_version 3", "9.0.0"]);
    }
}

#[cfg(unix)]
mod access {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};

    use super::*;

    /// The inode, owner, group and mode.
    fn identity(path: PathBuf) -> (u64, u32, u32, u32) {
        let found = path.metadata().unwrap();
        (found.ino(), found.uid(), found.gid(), found.mode() & 0o7777)
    }

    #[test]
    fn a_folder_and_the_users_files_keep_their_owner_and_mode() {
        let scratch = Scratch::new();
        fs::create_dir(scratch.path("run")).unwrap();
        let restrict = |name: &str, mode| {
            // Only root can give a file away. For anyone else the owner is still held to be the same.
            let _ = chown(scratch.path(name), Some(4321), Some(4321));
            fs::set_permissions(scratch.path(name), fs::Permissions::from_mode(mode)).unwrap();
            identity(scratch.path(name))
        };
        let folder = restrict("run", 0o2750);
        scratch.fit("irt lsat7.csv --out run");
        scratch.write("run/mine/notes.txt", "keep");
        let own = [restrict("run/mine", 0o700), restrict("run/mine/notes.txt", 0o600)];
        let results = [restrict("run/units.csv", 0o600), restrict("run/state", 0o700)];
        for line in ["resume run --draws 12".into(), format!("irt lsat7.csv --out run --force {BRIEF}")] {
            scratch.run(&line).ends(3, &[]);
            assert_eq!(identity(scratch.path("run")), folder);
            assert_eq!(["run/mine", "run/mine/notes.txt"].map(|name| identity(scratch.path(name))), own);
            let access = |(_, owner, group, mode)| (owner, group, mode);
            assert_eq!(
                ["run/units.csv", "run/state"].map(|name| access(identity(scratch.path(name)))),
                results.map(access)
            );
        }
    }

    #[test]
    fn the_working_folder_stays_in_place() {
        let scratch = Scratch::new();
        fs::create_dir(scratch.path("here")).unwrap();
        let before = identity(scratch.path("here"));
        for line in [format!("irt ../lsat7.csv --out . {BRIEF}"), "resume . --draws 12".into()] {
            Output::of(scratch.command(&line).current_dir(scratch.path("here"))).ends(3, &[]);
            assert_eq!(identity(scratch.path("here")), before);
        }
        assert_eq!(scratch.json("here/run.json")["draws_per_chain"][0], 12);
    }
}
