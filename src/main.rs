fn main() -> std::process::ExitCode {
    ctl::commands::answer_the_shell();
    ctl::commands::run(&ctl::cli::Cli::from_environment())
}
