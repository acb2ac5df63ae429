//! The VS Code extension, as `setup` installs it in the real code-server. Linux only.

mod bad_input;
mod review;
mod window;
