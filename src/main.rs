//! The `sillage` command.

fn main() -> std::process::ExitCode {
    sillage::cli::main()
}
