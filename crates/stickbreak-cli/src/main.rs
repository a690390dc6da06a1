//! The `stickbreak` command.

fn main() -> std::process::ExitCode {
    stickbreak_cli::run(std::env::args_os()).into()
}
