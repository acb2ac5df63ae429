//! Setup, the wire formats, and the real hosts.

mod real_claude;
#[allow(dead_code)]
pub mod rig;
