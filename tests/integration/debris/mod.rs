mod property;
mod strip;
mod traps;

use serde_json::Value;

use crate::support::agent::Agent;
use crate::support::fake_jev::FakeJev;
use crate::support::sandbox::Sandbox;

/// A repository in which an agent has written `files`, judged by a Jev that approves every
/// candidate. The fake must outlive the test's commands.
fn after_turn(start: &[(&str, &str)], files: &[(&str, &[u8])]) -> (Sandbox, FakeJev, Value) {
    let fake = FakeJev::reviewer();
    let mut sandbox = Sandbox::with_files(start);
    sandbox.use_jev(&fake);
    let verdict = Agent::start(&sandbox, "s").turn("write the files", || {
        for (path, content) in files {
            sandbox.write(path, content);
        }
    });
    (sandbox, fake, verdict)
}

fn bytes(sandbox: &Sandbox, path: &str) -> bstr::BString {
    std::fs::read(sandbox.repo.join(path)).unwrap().into()
}
