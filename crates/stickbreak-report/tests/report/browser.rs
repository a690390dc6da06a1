//! A page in headless Chromium, served from this process so that every request is seen.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;
use std::sync::mpsc;

struct Visit {
    /// The document after its script has run.
    dom: String,
    /// Script errors, and whatever the page's security policy refused to load.
    console: Vec<String>,
    requests: Vec<String>,
}

fn visit(html: String) -> Visit {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (sender, requests)) = (listener.local_addr().unwrap(), mpsc::channel());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            if let Some(request) = head.into_iter().next() {
                let _ = sender.send(request);
                let _ = write!(stream, "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{html}");
            }
        }
    });
    let profile = tempfile::tempdir().unwrap();
    let is_root = Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout == b"0\n");
    let output = Command::new(std::env::var("CHROMIUM").unwrap_or("chromium".into()))
        .args(["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"])
        .args(["--disable-component-update", "--disable-sync", "--enable-logging=stderr", "--dump-dom"])
        .args(is_root.then_some("--no-sandbox"))
        .arg(format!("--user-data-dir={}", profile.path().display()))
        .arg(format!("http://{address}/report.html"))
        .output()
        .expect("Chromium is on the PATH, or named by CHROMIUM");
    let log = String::from_utf8_lossy(&output.stderr);
    Visit {
        dom: String::from_utf8_lossy(&output.stdout).into(),
        console: log.lines().filter(|line| line.contains(":CONSOLE")).map(String::from).collect(),
        requests: requests.try_iter().collect(),
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_report_loads_with_no_errors_and_no_requests() {
    let page = crate::fits::awkward_page();
    let Visit { dom, console, requests } = visit(page.html());
    assert!(console.is_empty(), "{console:?}");
    assert_eq!(requests, ["GET /report.html HTTP/1.1"]);
    assert!(
        dom.contains(">&lt;b&gt;x&lt;/b&gt;</td>")
            && dom.contains(">&lt;b&gt;x&lt;/b&gt;</text>")
            && !dom.contains("<b>")
    );
    assert_eq!(dom.matches(".svg\">Save as SVG</a>").count(), page.figures().count());
}

#[test]
#[ignore = "needs Chromium"]
fn errors_and_requests_would_be_noticed() {
    let Visit { console, requests, .. } = visit("<img src=/picture.png><script>missing()</script>".into());
    assert!(console.iter().any(|line| line.contains("missing is not defined")));
    assert!(requests.iter().any(|request| request.contains("/picture.png")));
}
