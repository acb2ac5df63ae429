//! Links the binary at a fixed address on Linux. Otherwise the loader would patch some 60,000
//! pointers before each hook, which is a fifth of its time.

use std::env;

fn main() {
    // Cargo does not see by itself that the binary embeds these folders.
    for path in ["build.rs", "editors", "integrations"] {
        println!("cargo::rerun-if-changed={path}");
    }
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
