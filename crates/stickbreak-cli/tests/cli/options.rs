//! Options past their limits, and options at random.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::*;

#[test]
fn a_request_past_a_limit_is_refused() {
    let scratch = Scratch::new();
    for flags in [
        "--draws 1000001",
        "--draws 1000000 --chains 64",
        "--max-draws 99999999999",
        "--chains 65",
        "--threads 1025",
        "--alpha 1001",
        "--plausible-values 101",
    ] {
        scratch.refuses(&format!("irt lsat7.csv {flags}"), &[]);
    }
    scratch.write("many.csv", "a,b,freq\n0,1,15000000\n1,0,15000000\n");
    scratch.refuses("irt many.csv", &["the limit is 20000000"]);
}

#[test]
fn help_shows_the_common_flags_first() {
    for (command, common) in
        [("irt", "--model"), ("effects", "--measure"), ("mixed", "--formula"), ("density", "--group")]
    {
        let help = Scratch::new().run(&format!("{command} --help")).ends(0, &[]).stdout;
        let (first, rest) = help.split_once("\nOptions:\n").unwrap().1.split_once("--out <").unwrap();
        assert!(first.contains(common) && first.contains("--clusters") && !first.contains("--sheet"), "{first}");
        assert!(rest.contains("--sheet"));
    }
}

const NUMBERS: &[&str] = &["0", "1", "2", "3", "0.5", "-1", "1e-300", "1e-9", "1e9", "1e300", "inf", "NaN"];
const FLAGS: &[(&str, usize)] = &[
    ("alpha", 1),
    ("alpha-prior", 2),
    ("base", 4),
    ("clusters", 1),
    ("variance", 1),
    ("chains", 1),
    ("max-draws", 1),
    ("threads", 1),
    ("cut", 1),
    ("top", 1),
    ("plausible-values", 1),
    ("missing", 2),
];
const ITEM_FLAGS: &[(&str, usize)] = &[("difficulty-prior", 2), ("slope-prior", 2), ("guessing-prior", 2)];
const COMMANDS: &[&str] = &[
    "irt test.csv",
    "irt test.csv --model 3pl",
    "irt test.csv --model grm --population normal",
    "irt test.csv --model 2pl --identify items",
    "effects eight_schools.csv",
    "effects eight_schools.csv --population dp",
    "effects counts.csv",
    "density eight_schools.csv --column se",
];

fn line() -> impl Strategy<Value = String> {
    select(COMMANDS).prop_flat_map(|command| {
        let flags = [FLAGS, if command.starts_with("irt") { ITEM_FLAGS } else { &[] }].concat();
        let flag = select(flags).prop_flat_map(|(name, count)| {
            vec(select(NUMBERS), count).prop_map(move |numbers| format!("--{name}={}", numbers.join(",")))
        });
        (vec(flag, 1..3), 1..4)
            .prop_map(move |(flags, draws)| format!("{command} --seed 1 --draws {draws} {}", flags.join(" ")))
    })
}

proptest! {
    #![proptest_config(Config {
        cases: Config::default().cases / 2,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    })]

    #[test]
    fn no_options_cause_a_panic(line in line()) {
        let scratch = Scratch::new();
        scratch.write("test.csv", "a,b,c\n1,0,1\n0,1,\n1,1,0\n0,0,0\n");
        scratch.write("counts.csv", "xi,ni\n0,9\n4,10\n12,12\n");
        let output = scratch.run(&line);
        prop_assert!((0..=3).contains(&output.code) && !output.stderr.contains("panicked"), "{}", output.stderr);
    }
}

#[test]
fn every_name_that_a_message_can_use_is_on_the_command_line() {
    use stickbreak::flag;
    let program = <stickbreak_commands::Command as clap::Subcommand>::augment_subcommands(clap::Command::new(""));
    let arguments = program.get_subcommands().flat_map(clap::Command::get_arguments);
    let flags: Vec<String> = arguments.filter_map(|argument| Some(format!("--{}", argument.get_long()?))).collect();
    for flag in flag::ALL {
        assert!(flags.contains(&flag.to_string()), "{flag}");
    }
    for command in flag::command::ALL {
        assert!(program.find_subcommand(command.name()).is_some(), "{command}");
    }
}
