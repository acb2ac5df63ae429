//! Times whole processes and reads their peak memory.
//!
//! A child's peak memory starts from its parent's, and this program grows large. So each command
//! is started by a *stopwatch*: a fresh, small copy of this program that reports back.

use std::io::Write;
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};
use std::{array, env, mem};

use crate::sandbox::stdout_of;

const STOPWATCH: &str = "--stopwatch";

#[derive(Clone, Copy)]
pub struct Sample {
    pub wall: Duration,
    pub peak_mib: f64,
}

/// Runs `command` with `input` and only the environment set on it. It must succeed.
#[track_caller]
pub fn time(command: &Command, input: &str) -> Sample {
    let mut stopwatch = Command::new(env::current_exe().unwrap());
    stopwatch
        .arg(STOPWATCH)
        .arg(command.get_program())
        .args(command.get_args())
        .env_clear()
        .envs(
            command
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        )
        .current_dir(command.get_current_dir().unwrap_or(".".as_ref()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = stopwatch.spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    let report = stdout_of(child.wait_with_output().unwrap());
    let (wall, peak_bytes): (Duration, f64) = serde_json::from_str(&report).unwrap();
    let peak_mib = peak_bytes / f64::from(1 << 20);
    Sample { wall, peak_mib }
}

/// Runs `round` once to warm up and `rounds` times to count. Each round measures every side, so
/// that a busy machine slows them alike. Gives each side's median time and highest memory.
pub fn in_turn<const SIDES: usize>(
    rounds: usize,
    mut round: impl FnMut(usize) -> [Sample; SIDES],
) -> [Sample; SIDES] {
    round(0);
    let samples: Vec<_> = (1..=rounds).map(round).collect();
    array::from_fn(|side| {
        let mut walls: Vec<_> = samples.iter().map(|round| round[side].wall).collect();
        walls.sort();
        let peaks = samples.iter().map(|round| round[side].peak_mib);
        Sample {
            wall: walls[walls.len() / 2],
            peak_mib: peaks.fold(0.0, f64::max),
        }
    })
}

/// Does not return in a stopwatch.
pub fn act_as_stopwatch_if_asked() {
    let mut args = env::args_os().skip(1);
    if args.next().is_none_or(|first| first != STOPWATCH) {
        return;
    }
    let mut command = Command::new(args.next().expect("a program follows the flag"));
    command.args(args).stdout(Stdio::null());
    let start = Instant::now();
    let status = command
        .status()
        .unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let wall = start.elapsed();
    assert!(status.success(), "{command:?} ended with {status}");
    println!("{}", serde_json::json!([wall, peak_bytes_of_children()]));
    process::exit(0);
}

fn peak_bytes_of_children() -> libc::c_long {
    // SAFETY: `rusage` is plain integers, and the pointer is valid for the call.
    let usage = unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        assert_eq!(libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), 0);
        usage
    };
    usage.ru_maxrss * if cfg!(target_os = "macos") { 1 } else { 1024 }
}
