//! Fits that never touch a file.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use serde_json::json;
use stickbreak_commands::{Cell, Monitor, Run, Sheet, Status};

use super::*;

fn lending<'a>(monitor: &'a dyn Monitor) -> Context<'a> {
    let item = |bit: usize| (format!("q{bit}"), (0..40).map(|row: usize| Cell::Logical(row >> bit & 1 == 1)).collect());
    Context::new(monitor).with_sheet("data", Sheet::new((0..3).map(item).collect()).unwrap())
}

fn call(request: Value, context: &Context) -> Outcome {
    Command::from_json(&request.to_string()).unwrap().run(context).unwrap()
}

fn fit(draws: usize, monitor: &dyn Monitor) -> Outcome {
    let request = json!({"command": "irt", "file": "data", "model": "2pl", "seed": 1, "chains": 2, "draws": draws});
    call(request, &lending(monitor))
}

fn resumed(run: &Run, draws: usize) -> Outcome {
    let run = Arc::new(Run::from_bytes(&run.to_bytes().unwrap()).unwrap());
    call(json!({"command": "resume", "run": "fit", "draws": draws}), &Context::new(&()).with_run("fit", run))
}

#[test]
fn a_fit_survives_as_bytes_and_as_a_folder() {
    let (short, long) = (fit(10, &()), fit(20, &()));
    assert_eq!((&short.json["out"], &short.json["settings"]["model"]), (&Value::Null, &json!("2pl")));
    let run = short.run.clone().unwrap();
    assert_eq!(resumed(&run, 20).run.unwrap().fit.chains(), long.run.unwrap().fit.chains());

    let (folder, context) = (tempfile::tempdir().unwrap(), lending(&()).with_run("fit", run.clone()));
    call(json!({"command": "summary", "run": "fit", "out": folder.path()}), &context);
    let opened = call(json!({"command": "summary", "run": folder.path()}), &context);
    // As text, since a missing number does not equal itself.
    let units = |outcome: &Outcome| format!("{:?}", outcome.table("units").unwrap());
    assert_eq!(units(&opened), units(&short));
    assert_eq!(units(&call(json!({"command": "score", "run": "fit", "file": "data"}), &context)), units(&short));

    let bytes = run.to_bytes().unwrap();
    for length in [0, 9, bytes.len() / 2, bytes.len() - 1] {
        assert!(Run::from_bytes(&bytes[..length]).unwrap_err().to_string().contains("damaged"));
    }
}

/// Interrupts once it has been asked so many times.
struct Impatient(AtomicUsize, usize);

impl Monitor for Impatient {
    fn interrupted(&self) -> bool {
        self.0.fetch_add(1, Ordering::Relaxed) >= self.1
    }
}

#[test]
fn an_interruption_at_any_stage_can_be_resumed() {
    let counter = Impatient(AtomicUsize::new(0), usize::MAX);
    let whole = fit(100, &counter).run.unwrap();
    let asked = counter.0.into_inner();
    for patience in [0, asked / 3, asked - 60, asked - 1] {
        let stopped = fit(100, &Impatient(AtomicUsize::new(0), patience));
        assert_eq!(stopped.status, Status::Interrupted);
        assert!(resumed(&stopped.run.unwrap(), 100).run.unwrap().fit.chains() == whole.fit.chains());
    }
}

#[test]
fn an_unknown_option_is_refused() {
    let error = run(json!({"command": "irt", "file": "data", "modle": "2pl"})).unwrap_err();
    assert_eq!(error.to_string(), "there is no option named modle");
}
