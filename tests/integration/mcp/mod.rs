//! `jev-lens mcp`, through the official client and the real binary.

mod evaluate;
mod files;
mod hosts;
mod protocol;
mod rank;
mod verify;

use rmcp::RoleClient;
use rmcp::model::CallToolRequestParams;
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::TokioChildProcess;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::{BINARY, Sandbox};

/// A client connected to a running server.
pub struct Session {
    /// `None` only while being dropped.
    client: Option<RunningService<RoleClient, ()>>,
    runtime: Runtime,
}

impl Session {
    pub fn open(sandbox: &Sandbox) -> Self {
        Self::open_with(sandbox, ClientLifecycleMode::Initialize, &[])
    }

    fn open_with(sandbox: &Sandbox, lifecycle: ClientLifecycleMode, flags: &[&str]) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let mut command = tokio::process::Command::from(sandbox.command(BINARY));
        command.arg("mcp").args(flags);
        let client = runtime.block_on(async {
            let transport = TokioChildProcess::new(command).unwrap();
            ().serve_with_lifecycle(transport, lifecycle).await.unwrap()
        });
        let client = Some(client);
        Self { client, runtime }
    }

    fn client(&self) -> &RunningService<RoleClient, ()> {
        self.client.as_ref().unwrap()
    }

    /// The tool's output, or the text of its error.
    pub fn try_call(&self, tool: &'static str, arguments: Value) -> Result<Value, String> {
        let arguments = serde_json::from_value(arguments).unwrap();
        let request = CallToolRequestParams::new(tool).with_arguments(arguments);
        let result = self.runtime.block_on(self.client().call_tool(request));
        let result = result.unwrap();
        let text = result.content[0].as_text().unwrap().text.clone();
        if result.is_error == Some(true) {
            return Err(text);
        }
        let output = result.structured_content.unwrap();
        assert_eq!(text, output.to_string(), "some hosts read only the text");
        Ok(output)
    }

    #[track_caller]
    fn call(&self, tool: &'static str, arguments: Value) -> Value {
        self.try_call(tool, arguments).unwrap()
    }

    #[track_caller]
    fn assert_error(&self, tool: &'static str, arguments: Value, words: &str) {
        let error = self.try_call(tool, arguments).unwrap_err();
        assert!(error.contains(words), "no {words:?} in: {error}");
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.runtime.block_on(self.client.take().unwrap().cancel());
    }
}

/// A project with these files, whose settings point at `fake`.
fn project(fake: &FakeJev, files: &[(&str, &str)]) -> Sandbox {
    let mut sandbox = Sandbox::empty();
    for (path, content) in files {
        sandbox.write(path, content);
    }
    sandbox.use_jev(fake);
    sandbox
}

/// Finds a candidate relevant when it holds the text `NEEDLE`.
fn needle_finder() -> FakeJev {
    FakeJev::with(|request, id| {
        let candidates = &request["state"]["candidates"];
        let subject = candidates.get(id).unwrap_or(candidates);
        if subject.to_string().contains("NEEDLE") {
            0.9
        } else {
            0.1
        }
    })
}

/// `count` numbered lines, with the given ones replaced.
fn lines(count: usize, replaced: &[(usize, &str)]) -> String {
    let line = |number| match replaced.iter().find(|(at, _)| *at == number) {
        Some((_, text)) => format!("{text}\n"),
        None => format!("filler on line {number}\n"),
    };
    (1..=count).map(line).collect()
}

fn all_sent(fake: &FakeJev) -> String {
    Value::from(fake.requests()).to_string()
}

fn made_up_token() -> String {
    format!("ghp_{}", "a1B2c3D4e".repeat(4))
}
