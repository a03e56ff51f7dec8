fn main() -> std::process::ExitCode {
    ctl::commands::run(&ctl::cli::Cli::from_environment())
}
