//! A real llama.cpp server with a model that is far too small to review code.

use std::net::TcpListener;
use std::process::{Child, Stdio};

use super::*;
use crate::support::agent::eventually;

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn real_llama_answers_fails_eval_and_gives_no_green() {
    let tools = crate::support::sandbox::tools();
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port()
        .to_string();
    let mut sandbox = Sandbox::with_files(&[("util.py", "u = 1\n")]);
    let mut server = sandbox.command(tools.join("llama/bin/llama-server"));
    server
        .arg("--model")
        .arg(tools.join("llama-model/tiny.gguf"));
    server.args([
        "--host",
        "127.0.0.1",
        "--port",
        &port,
        "--offline",
        "--no-webui",
    ]);
    server.args([
        "--ctx-size",
        "4096",
        "--parallel",
        "1",
        "--threads",
        "1",
        "--temp",
        "0",
        "--predict",
        "48",
    ]);
    let _server = Server(
        server
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("run scripts/test first"),
    );
    sandbox.set("JEV_LENS_REVIEWER", format!("http://127.0.0.1:{port}/v1"));
    eventually("the model has answered", || {
        String::from_utf8_lossy(&sandbox.run(&["doctor", "--online"]).stdout)
            .contains("tiny.gguf answered")
    });

    let output = sandbox.run(&["eval", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (output.status.code(), &report["passed"]),
        (Some(1), &json!(false))
    );
    assert!(
        report["requests"] == 40 && report["input_tokens"].as_u64() > Some(20_000),
        "{report:#}"
    );

    let verdict = turn(&Agent::start(&sandbox, "s"), "util.py", "u = 2\n");
    assert_ne!(level(&verdict), "ok");
    let asked = sandbox
        .events()
        .into_iter()
        .rfind(|it| it["type"] == "asked")
        .unwrap();
    assert_eq!(
        (&asked["lane"], &asked["model"]),
        (&json!("reviewer"), &json!("tiny.gguf"))
    );
}
