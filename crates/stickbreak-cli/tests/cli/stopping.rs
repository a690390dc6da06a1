//! Kills, Ctrl-C, full disks and closed pipes.

use std::{io::Write, thread::sleep, time::Duration, time::Instant};

use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};

use super::*;

#[test]
fn a_kill_leaves_the_earlier_run_or_the_whole_new_one() {
    let scratch = Scratch::new();
    // Many rows and little sampling, so that many kills land among the writes.
    scratch.write("many.csv", "a,b,freq\n0,0,1500\n0,1,1500\n1,0,1000\n1,1,2000\n");
    let line =
        |seed, out: &str| format!("irt many.csv --population normal --chains 1 --draws 4 --seed {seed} --out {out}");
    scratch.run(&line(1, "earlier")).ends(3, &[]);
    let start = Instant::now();
    scratch.run(&line(2, "new")).ends(3, &[]);
    let (length, earlier, new) = (start.elapsed(), scratch.files("earlier"), scratch.files("new"));

    let mut random = TestRunner::deterministic();
    for round in 0..50 {
        let (out, replaces) = (format!("{round}/run"), round % 2 == 0);
        fs::create_dir(scratch.path(&round.to_string())).unwrap();
        earlier.iter().filter(|_| replaces).for_each(|(name, bytes)| scratch.write(&format!("{out}/{name}"), bytes));
        let mut command = scratch.command(&(line(2, &out) + " --force"));
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        sleep(length.mul_f64((0.0..1.2_f64).new_tree(&mut random).unwrap().current()));
        child.kill().unwrap();
        child.wait().unwrap();

        assert!(scratch.path(&out).exists() || !replaces, "round {round} lost the earlier run");
        // Whatever next saves there finishes a replacement that was decided, and clears away one that was not.
        scratch.run(&format!("{} --chains 0 --force", line(2, &out).replace("--chains 1", ""))).ends(2, &[]);
        if scratch.path(&out).exists() {
            let mut found = scratch.files(&out);
            found.retain(|name, _| !name.starts_with('.'));
            assert!(found == new || replaces && found == earlier, "round {round} left {:?}", found.keys());
        }
    }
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
