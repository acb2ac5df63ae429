//! Processes that are ended in the middle of their work.

use std::os::unix::process::CommandExt;
use std::process::{Child, Stdio};

use super::{files_under, project};
use crate::support::agent::{Agent, eventually};
use crate::support::sandbox::{BINARY, Sandbox};

const MESSY: &str = "function f(id) {\n  // Get the user\n  return getUser(id);\n}\n";
const CLEAN: &str = "function f(id) {\n  return getUser(id);\n}\n";

fn signal(pid: u32, signal: libc::c_int) {
    // SAFETY: the process is one that this test started.
    assert_eq!(unsafe { libc::kill(pid.cast_signed(), signal) }, 0);
}

fn start(sandbox: &Sandbox, args: &[&str]) -> Child {
    let mut command = sandbox.command(BINARY);
    // Tests that run under `&` or `nohup` ignore these, and a child would inherit that.
    let heed_signals = || {
        for signal in [libc::SIGINT, libc::SIGHUP] {
            // SAFETY: it only restores the default.
            unsafe { libc::signal(signal, libc::SIG_DFL) };
        }
        Ok(())
    };
    // SAFETY: `signal` may be called between fork and exec.
    unsafe { command.pre_exec(heed_signals) };
    command.args(args).stdout(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_signal_during_a_strip_or_its_undo_leaves_no_copy_and_no_half_file() {
    let (sandbox, _fake) = project();
    let dir = sandbox.repo.join("web");
    let names: Vec<_> = (0..30).map(|n| dir.join(format!("f{n}.js"))).collect();
    Agent::start(&sandbox, "s").turn("add files", || {
        names.iter().for_each(|name| sandbox.write(name, MESSY));
    });
    let has_copy = || std::fs::read_dir(&dir).unwrap().count() > names.len();
    // Whether the signal was sent while a copy was there.
    let interrupt = |args: &[&str], ending| {
        let mut child = start(&sandbox, args);
        let mut caught = false;
        while !caught && child.try_wait().unwrap().is_none() {
            caught = has_copy();
        }
        if caught {
            signal(child.id(), ending);
        }
        let status = child.wait().unwrap();
        assert_eq!(files_under(&dir).len(), names.len());
        assert!(
            names
                .iter()
                .all(|name| [MESSY, CLEAN].contains(&sandbox.read(name).as_str()))
        );
        caught && !status.success()
    };
    let restore = || {
        sandbox.stdout(&["strip", "--undo"]);
        assert!(names.iter().all(|name| sandbox.read(name) == MESSY));
    };
    for ending in [libc::SIGINT, libc::SIGHUP] {
        eventually("a strip is interrupted", || {
            let caught = interrupt(&["strip", "--yes"], ending);
            restore();
            caught
        });
    }
    eventually("an undo is interrupted", || {
        sandbox.stdout(&["strip", "--yes"]);
        let caught = interrupt(&["strip", "--undo"], libc::SIGTERM);
        restore();
        caught
    });
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_worker_is_neither_judging_nor_an_old_green() {
    use std::time::Duration;

    use super::level;

    let (sandbox, fake) = project();
    let agent = Agent::start(&sandbox, "s");
    assert_eq!(
        level(&agent.turn("add a file", || agent.write("new.py", "n = 1\n"))),
        "ok"
    );
    let ours = format!("{BINARY}\0worker\0--cwd\0{}\0", sandbox.repo.display());
    let worker = || {
        std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .find_map(|process| {
                let line = std::fs::read(process.path().join("cmdline")).ok()?;
                (line == ours.as_bytes())
                    .then(|| process.file_name().to_str()?.parse::<u32>().ok())?
            })
    };
    eventually("the first worker is done", || worker().is_none());
    let asked = fake.requests().len();
    fake.set_latency(Duration::from_secs(60));
    agent.prompt("add a risk");
    agent.write("risk.py", "DANGER = 1\n");
    agent.stop();
    assert_eq!(sandbox.stdout(&["statusline"]), "jev-lens: judging…\n");
    eventually("the judge asks", || fake.requests().len() > asked);
    signal(worker().unwrap(), libc::SIGKILL);
    drop(jev_lens::store::Lock::exclusive(&sandbox.repo_data().join("workers.lock")).unwrap());

    assert_eq!(
        sandbox.stdout(&["statusline"]),
        "jev-lens: the last turn was not judged; run `jev-lens`\n"
    );
    assert_ne!(level(&sandbox.projection("verdict.json")), "ok");
    let notice = agent.hook("FileChanged", serde_json::json!({})).to_string();
    assert!(
        !notice.contains("judging") && !notice.contains("nothing needs"),
        "{notice}"
    );
    fake.set_latency(Duration::ZERO);
    sandbox.stdout(&[]);
    assert_eq!(
        sandbox.stdout(&["statusline"]),
        "jev-lens: look at risk.py\n"
    );
}
