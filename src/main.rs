use std::process::ExitCode;

fn main() -> ExitCode {
    jev_lens::cli::main()
}
