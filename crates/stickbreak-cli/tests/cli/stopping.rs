//! Kills, Ctrl-C, full disks and closed pipes.

use std::{io::Write, os::unix::fs::PermissionsExt, thread::sleep, time::Duration, time::Instant};

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};

use super::*;

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

#[test]
fn a_kill_leaves_the_earlier_run_or_the_whole_new_one_and_opens_nothing_up() {
    let scratch = Scratch::new();
    // Many rows and little sampling, so that many kills land among the writes.
    scratch.write("many.csv", "a,b,freq\n0,0,1500\n0,1,1500\n1,0,1000\n1,1,2000\n");
    let fit =
        |seed, out: &str| format!("irt many.csv --population normal --chains 1 --draws 4 --seed {seed} --out {out}");
    scratch.run(&fit(1, "earlier")).ends(3, &[]);
    scratch.write("earlier/mine/notes.txt", "keep");
    let earlier = scratch.files("earlier");
    let prepare = |name: &str, resumes: bool| {
        let out = format!("{name}/run");
        earlier.iter().for_each(|(name, bytes)| scratch.write(&format!("{out}/{name}"), bytes));
        fs::set_permissions(scratch.path(&out), fs::Permissions::from_mode(0o700)).unwrap();
        let line = if resumes { format!("resume {out} --draws 6") } else { fit(2, &out) + " --force" };
        (out, line)
    };
    let wholes = [false, true].map(|resumes| {
        let ((out, line), start) = (prepare(&resumes.to_string(), resumes), Instant::now());
        scratch.run(&line).ends(3, &[]);
        (start.elapsed(), scratch.files(&out))
    });

    let mut random = TestRunner::deterministic();
    for round in 0..50 {
        let ((out, line), (length, new)) = (prepare(&round.to_string(), round % 2 == 1), &wholes[round % 2]);
        let mut child = scratch.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        sleep(length.mul_f64((0.3..1.2_f64).new_tree(&mut random).unwrap().current()));
        child.kill().unwrap();
        child.wait().unwrap();

        assert_eq!(mode(&scratch.path(&out)), 0o700);
        assert_eq!(scratch.path(&round.to_string()).read_dir().unwrap().count(), 1, "nothing lies outside the folder");
        if scratch.path(&out).join(".stickbreak-ready").exists() {
            scratch.run(&format!("summary {out}")).ends(3, &[]);
        }
        let mut found = scratch.files(&out);
        found.retain(|name, _| !name.starts_with('.'));
        assert!(found == *new || found == earlier, "round {round} left {:?}", found.keys());
    }
}

/// A kill seldom lands among the few renames that put a run in place, so each state between them is made by hand.
#[test]
fn a_replacement_that_was_cut_short_is_finished_by_the_next_command() {
    let scratch = Scratch::new();
    scratch.fit("irt lsat7.csv --out earlier");
    scratch.fit("effects eight_schools.csv --out new");
    let names = |run: &str| -> Vec<String> {
        scratch.path(run).read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    };
    let retire = |name: &str| (name.to_owned(), format!(".stickbreak-ready/old/{name}"));
    let install = |name: &str| (format!(".stickbreak-ready/new/{name}"), name.to_owned());
    let mut moves = vec![retire("run.json")];
    moves.extend(names("earlier").iter().filter(|name| !names("new").contains(name)).map(|name| retire(name)));
    for name in names("new").iter().filter(|name| *name != "run.json") {
        moves.extend(names("earlier").contains(name).then(|| retire(name)).into_iter().chain([install(name)]));
    }
    moves.push(install("run.json"));
    for done in 0..=moves.len() {
        let place = |name: &str| format!("cut-{done}/{name}");
        scratch.files("earlier").iter().for_each(|(name, bytes)| scratch.write(&place(name), bytes));
        scratch.files("new").iter().for_each(|(name, bytes)| scratch.write(&place(&install(name).0), bytes));
        fs::create_dir(scratch.path(&place(".stickbreak-ready/old"))).unwrap();
        for (from, to) in &moves[..done] {
            fs::rename(scratch.path(&place(from)), scratch.path(&place(to))).unwrap();
        }
        scratch.run(&format!("summary cut-{done}")).ends(3, &[]);
        assert!(scratch.files(&place("")) == scratch.files("new"), "after {done} moves");
    }
}

#[test]
fn a_fit_that_cannot_take_its_place_is_kept() {
    let scratch = Scratch::new();
    scratch.fit("irt lsat7.csv --out run");
    let manifest = scratch.read("run/run.json");
    scratch.write("run/.stickbreak-ready", "a file in the way");
    let failed =
        scratch.run(&format!("effects eight_schools.csv --out run --force {BRIEF}")).ends(1, &["cannot write run"]);
    let kept = failed.stderr.split_once("The run is kept in ").unwrap().1.lines().next().unwrap().trim_end_matches('.');
    assert_eq!(mode(Path::new(kept).parent().unwrap()), 0o700);
    assert_eq!(scratch.run(&format!("summary {kept} --json")).json()["units"][7]["id"], "H");
    assert_eq!(scratch.read("run/run.json"), manifest);
}

/// Starts a command that would run for minutes, and presses Ctrl-C once it is sampling.
fn interrupt(scratch: &Scratch, line: &str) -> Output {
    // A signal that comes before the sampling has begun simply ends the process, so try again later.
    let attempt = |wait: u64| {
        let child = scratch.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        sleep(Duration::from_millis(wait));
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        Some(Output { code: output.status.code()?, stdout, stderr: String::from_utf8(output.stderr).unwrap() })
    };
    [150, 1_000, 5_000].into_iter().find_map(attempt).unwrap()
}

#[test]
fn ctrl_c_keeps_what_resume_needs() {
    let scratch = Scratch::new();
    let fit = "irt lsat7.csv --seed 1 --threads 1";
    interrupt(&scratch, &format!("{fit} --draws 900000 --out run")).ends(1, &[]).says(&["stickbreak resume run"]);
    let manifest = scratch.json("run/run.json");
    assert_eq!([&manifest["finished"], &manifest["converged"]], [false, false]);
    assert!(!scratch.path("run/summary.csv").exists());
    scratch.refuses("score run lsat7.csv", &["run was interrupted"]);

    let lengths = manifest["draws_per_chain"].as_array().unwrap().iter().map(|length| length.as_u64().unwrap());
    let draws = lengths.max().unwrap() + 5;
    scratch.run(&format!("resume run --draws {draws}"));
    scratch.run(&format!("{fit} --draws {draws} --out whole"));
    assert!(scratch.read("run/draws.csv") == scratch.read("whole/draws.csv"));
    assert!(scratch.read("run/units.csv") == scratch.read("whole/units.csv"));
}

#[test]
fn ctrl_c_never_puts_an_unfinished_run_in_the_place_of_a_finished_one() {
    let scratch = Scratch::new();
    scratch.fit("irt lsat7.csv --out run");
    let earlier = scratch.files("run");
    interrupt(&scratch, "resume run --draws 900000 --threads 1").says(&["run-unfinished-1"]);
    assert!(scratch.files("run") == earlier);
    assert_eq!(scratch.json("run-unfinished-1/run.json")["finished"], false);
}

#[test]
fn a_failed_write_is_reported_and_harms_nothing() {
    let scratch = Scratch::new();
    scratch.fit("irt lsat7.csv --out run");
    let before = scratch.files("");
    // A limit on the size of files stands in for a full disk.
    let script = "trap '' XFSZ; ulimit -f 8; exec \"$0\" resume run --draws 12";
    let mut command = Command::new("sh");
    command.args(["-c", script, env!("CARGO_BIN_EXE_stickbreak")]).current_dir(scratch.path(""));
    Output::of(&mut command).ends(1, &["cannot write run/"]);
    assert!(scratch.files("") == before);
}

#[test]
fn a_closed_pipe_ends_quietly_and_the_run_is_still_saved() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&format!("effects - {BRIEF}"));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(scratch.read("eight_schools.csv").as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3), "the status is still that of the brief fit");
    assert!(!String::from_utf8(output.stderr).unwrap().contains("error"));
    assert!(scratch.path("stdin-run/run.json").exists());
}
