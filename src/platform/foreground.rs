//! Runs a program in our place: on our terminal, with the signals that were meant for it.

use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering};
use std::{io, mem, ptr};

use libc::c_int;

const PASSED_ON: [c_int; 7] = [
    libc::SIGTSTP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTERM,
    libc::SIGHUP,
    libc::SIGUSR1,
    libc::SIGUSR2,
];

static CHILD: AtomicI32 = AtomicI32::new(0);
/// A signal that came before there was a child to give it to.
static EARLY: AtomicI32 = AtomicI32::new(0);

extern "C" fn pass_on(signal: c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    // SAFETY: the system passes a valid `siginfo_t`, and these calls are safe in a handler.
    unsafe {
        let is_from_keyboard =
            matches!(signal, libc::SIGINT | libc::SIGQUIT | libc::SIGTSTP) && (*info).si_pid() == 0;
        match CHILD.load(Ordering::SeqCst) {
            0 => EARLY.store(signal, Ordering::SeqCst),
            // The terminal has sent it to the child too, and agents take two for "quit".
            _ if is_from_keyboard => {}
            child => drop(libc::kill(child, signal)),
        }
    }
}

/// While this lives, the signals that would end or stop us go to the child instead.
pub struct Foreground {
    before: [libc::sigaction; PASSED_ON.len()],
}

impl Foreground {
    pub fn take() -> Self {
        let before = PASSED_ON.map(|signal| {
            // SAFETY: all zeros is a valid `sigaction`, and `pass_on` has the form of SA_SIGINFO.
            unsafe {
                let (mut ours, mut before): (libc::sigaction, libc::sigaction) = mem::zeroed();
                ours.sa_sigaction = pass_on as *const () as libc::sighandler_t;
                ours.sa_flags = libc::SA_RESTART | libc::SA_SIGINFO;
                libc::sigaction(signal, ptr::null(), &raw mut before);
                // What is ignored, as under `nohup`, must be inherited so.
                if before.sa_sigaction != libc::SIG_IGN {
                    libc::sigaction(signal, &raw const ours, ptr::null_mut());
                }
                before
            }
        });
        Self { before }
    }

    pub fn run(&self, command: &mut Command) -> io::Result<ExitStatus> {
        let child = command.spawn()?.id().cast_signed();
        CHILD.store(child, Ordering::SeqCst);
        if let signal @ 1.. = EARLY.swap(0, Ordering::SeqCst) {
            // SAFETY: `child` has not been waited for, so the number is still its own.
            unsafe { libc::kill(child, signal) };
        }
        let status = wait(child);
        CHILD.store(0, Ordering::SeqCst);
        status
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        for (signal, before) in PASSED_ON.into_iter().zip(&self.before) {
            // SAFETY: `before` is what the system gave for this signal.
            unsafe { libc::sigaction(signal, before, ptr::null_mut()) };
        }
    }
}

fn wait(child: libc::pid_t) -> io::Result<ExitStatus> {
    loop {
        let mut raw = 0;
        // SAFETY: `raw` outlives the call.
        if unsafe { libc::waitpid(child, &raw mut raw, libc::WUNTRACED) } < 0 {
            return Err(io::Error::last_os_error());
        }
        let status = ExitStatus::from_raw(raw);
        match status.stopped_signal() {
            None => return Ok(status),
            // The shell only watches us, and its `fg` continues both.
            // SAFETY: it has the effect of Ctrl-Z.
            Some(libc::SIGTSTP | libc::SIGSTOP) => drop(unsafe { libc::raise(libc::SIGSTOP) }),
            Some(_) => {}
        }
    }
}

/// Sends what we print from now on to standard error.
pub fn leave_stdout_alone() {
    // SAFETY: both descriptors stay open.
    unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) };
}

/// Ends as the child did. A shell tells death by a signal from an exit, and stops a loop for it.
pub fn end_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else {
        return ExitCode::from(status.code().unwrap_or(1) as u8);
    };
    // SAFETY: a limit of zero is valid, and spares a core file of a process that did not crash.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &mem::zeroed());
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    ExitCode::from(128 + signal as u8)
}
