//! The viewer in a pseudo-terminal. A time ends when the last byte of the frame has been read, so
//! it is never less than the processor time that the frame took.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::{FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Child;
use std::time::{Duration, Instant};
use std::{ptr, thread};

use crate::hooks::EDIT;
use crate::measure::{self, Sample, in_turn};
use crate::project::{PROMPT, Project, SESSION_START};
use crate::report::{Bound, Report};

const ROUNDS: usize = 21;
const FRAME: Duration = Duration::from_millis(16);

/// Each frame ends by hiding the cursor.
const END_OF_FRAME: &[u8] = b"\x1b[?25l";

/// Moving, paging, hunks, files, findings, context, layout and the ends.
const KEYS: [&str; 12] = [
    "j", "\x04", "]", "}", "{", "n", "+", "-", "b", "b", "G", "g",
];

struct Viewer {
    child: Child,
    terminal: File,
}

impl Viewer {
    /// Also gives the time until its first frame.
    fn open(project: &Project) -> (Self, Sample) {
        let mut size = libc::winsize {
            ws_row: 50,
            ws_col: 200,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        let (mut ours, mut theirs) = (0, 0);
        // SAFETY: the pointers are valid for the call, which gives two new descriptors.
        let (terminal, theirs) = unsafe {
            let made = libc::openpty(
                &mut ours,
                &mut theirs,
                ptr::null_mut(),
                ptr::null_mut(),
                &raw mut size,
            );
            assert_eq!(made, 0);
            (File::from_raw_fd(ours), OwnedFd::from_raw_fd(theirs))
        };
        let mut command = project.command(&["review"]);
        command.stdin(theirs.try_clone().unwrap()).stdout(theirs);
        // SAFETY: `setsid` may be called between fork and exec. It keeps our own terminal from it.
        unsafe { command.pre_exec(|| Ok(_ = libc::setsid())) };
        let start = Instant::now();
        let mut viewer = Self {
            child: command.spawn().unwrap(),
            terminal,
        };
        drop(command);
        let frame = viewer.frame();
        let sample = viewer.sample(start);
        assert!(
            frame.contains("added_"),
            "the first frame has no diff: {frame:?}"
        );
        (viewer, sample)
    }

    fn frame(&mut self) -> String {
        let (mut frame, mut buffer) = (Vec::new(), [0; 1 << 16]);
        while !frame.ends_with(END_OF_FRAME) {
            let read = self
                .terminal
                .read(&mut buffer)
                .expect("the viewer is alive");
            frame.extend(&buffer[..read]);
        }
        String::from_utf8_lossy(&frame).into()
    }

    /// Lets the work in the background end, and drops the frames that come of it.
    fn rest(&mut self, time: Duration) {
        thread::sleep(time);
        let mut waiting = libc::pollfd {
            fd: std::os::fd::AsRawFd::as_raw_fd(&self.terminal),
            events: libc::POLLIN,
            revents: 0,
        };
        // SAFETY: the pointer is to one valid entry.
        while unsafe { libc::poll(&mut waiting, 1, 20) } > 0 {
            self.frame();
        }
    }

    fn press(&mut self, key: &str) -> Sample {
        self.rest(Duration::from_millis(30));
        let start = Instant::now();
        self.terminal.write_all(key.as_bytes()).unwrap();
        self.frame();
        self.sample(start)
    }

    /// Only Linux tells the peak memory of a process that is still running.
    fn sample(&self, start: Instant) -> Sample {
        let wall = start.elapsed();
        let status =
            fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap_or_default();
        let peak = status.lines().find_map(|line| {
            line.strip_prefix("VmHWM:")?
                .split_whitespace()
                .next()?
                .parse()
                .ok()
        });
        Sample {
            wall,
            peak_mib: peak.unwrap_or(f64::NAN) / 1024.0,
        }
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// A turn that has added functions of ten lines to `files` files, `lines` lines in all.
fn after_a_turn(files: usize, lines: usize) -> Project {
    let project = Project::with_files(1000);
    project.hook(SESSION_START);
    project.hook(PROMPT);
    for file in 0..files {
        let function = |n| {
            let steps =
                (0..7).map(|step| format!("    total += weigh(record, {file}, {n}) * {step}\n"));
            format!(
                "def added_{file}_{n}(record, total):\n{}    return total\n\n",
                String::from_iter(steps)
            )
        };
        project.append(
            file,
            &String::from_iter((0..lines / files / 10).map(function)),
        );
    }
    assert_eq!(project.json(&["judge"])["summary"]["added"], lines);
    project
}

fn git_diff(project: &Project) -> Sample {
    measure::time(
        project
            .sandbox
            .command("git")
            .args(["diff", "--output=../change.diff"]),
        "",
    )
}

pub fn run(report: &mut Report) {
    let project = after_a_turn(20, 5000);
    let [first, git] = in_turn(ROUNDS, |_| [Viewer::open(&project).1, git_diff(&project)]);
    report.time(
        "The viewer's first frame, 5,000 lines / `git diff` to a file",
        first,
        git,
        Bound::ratio(3.0),
    );

    let (mut viewer, _) = Viewer::open(&project);
    viewer.rest(Duration::from_secs(1));
    let keys = in_turn(ROUNDS, |_| KEYS.map(|key| viewer.press(key)));
    let slowest = keys.into_iter().max_by_key(|it| it.wall).unwrap();
    report.time(
        "Its slowest key / 16 ms",
        slowest,
        Sample {
            wall: FRAME,
            ..slowest
        },
        Bound::ratio(1.0),
    );

    let other = Project::with_files(1000);
    other.hook(SESSION_START);
    other.hook(PROMPT);
    viewer.press("]");
    let [keep, hook] = in_turn(ROUNDS, |_| [viewer.press("a"), other.hook(EDIT)]);
    assert_eq!(project.events("reviewed"), ROUNDS + 1);
    report.time(
        "Keeping a hunk there, until it is recorded and drawn / a recording hook",
        keep,
        hook,
        Bound::ratio(2.0),
    );
    drop(viewer);

    let [keep, hook] = in_turn(ROUNDS, |round| {
        let place = format!("pkg0/module9.py:{}", 45 + 10 * round);
        [
            measure::time(&project.command(&["reviewed", &place]), ""),
            other.hook(EDIT),
        ]
    });
    report.time(
        "`reviewed FILE:LINE`, which also moves the baseline / the same",
        keep,
        hook,
        Bound::ratio(2.0),
    );

    for (files, shape) in [(100, "100 files"), (1, "one file")] {
        let project = after_a_turn(files, 100_000);
        let (mut viewer, _) = Viewer::open(&project);
        viewer.rest(Duration::from_secs(3));
        let peak = KEYS
            .map(|key| viewer.press(key).peak_mib)
            .into_iter()
            .fold(0.0, f64::max);
        let measure = format!("The viewer's memory, 100,000 lines in {shape} / 200 MiB");
        report.row(&measure, [peak, 200.0], "MiB", peak, Bound::ratio(1.0));
    }
}
