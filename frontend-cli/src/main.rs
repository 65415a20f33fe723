//! The `exempla` command.

fn main() -> std::process::ExitCode {
    exempla_cli::main()
}
