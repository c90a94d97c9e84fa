//! The command line: it reads files, calls the library and writes what that returns.

mod arguments;
mod commands;
mod files;
mod interrupt;
mod names;
mod output;
mod report;
mod terminal;

use arguments::{Arguments, Command};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use std::process::ExitCode;
use terminal::Terminal;
use truelabel::Context;

fn main() -> ExitCode {
    let Arguments { command, common } = Arguments::parse();
    let (inputs, mut outputs) = command.paths();
    outputs.extend(common.output.as_deref());
    if let Err(message) = command.check().and_then(|()| files::check(&inputs, &outputs)) {
        Arguments::command().error(ErrorKind::ArgumentConflict, message).exit();
    }
    let terminal = Terminal::new(common.quiet);
    let mut on_progress = |progress| terminal.show_progress(progress);
    let mut context = Context::default();
    context.max_threads = common.threads;
    context.on_progress = Some(&mut on_progress);
    let run = commands::Run { context: &mut context, terminal: &terminal, output: common.output.as_deref() };
    let outcome = match &command {
        Command::Aggregate(arguments) => commands::aggregate(run, arguments),
        Command::Predict(arguments) => commands::predict(run, arguments),
        Command::Workers(arguments) => commands::workers(run, arguments),
        Command::Issues(arguments) => commands::issues(run, arguments),
        Command::Noise(arguments) => commands::noise(run, arguments),
    };
    context.warnings.text().lines().for_each(|warning| terminal.alert("warning", warning));
    terminal.clear_progress();
    outcome.map_or_else(
        |error| {
            terminal.alert("error", &error.to_string());
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
