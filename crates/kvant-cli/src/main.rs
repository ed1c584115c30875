//! The `kvant` command: arguments in, text out. The work is done by the `kvant` crate.
//!
//! Each command is a file in [`commands`]. The other modules are what the commands share.

mod analysis_limits;
mod checkpoint;
mod commands;
mod exit_status;
mod input;
mod mpi;
mod output;
mod player;
mod preview;
mod progress;
mod report;
mod resource_args;
mod save;
mod shutdown;
mod value_parsers;

use clap::{CommandFactory, FromArgMatches, Parser};
use output::Output;
use std::io::Write;
use std::process::ExitCode;

/// Fast, exact cellular automata.
#[derive(Debug, Parser)]
#[command(name = "kvant", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const EXAMPLES: &str = "\
Examples:
  kvant lifespan r-pentomino
  kvant run gun.rle -g 10^100
  kvant render gosper-gun -o gun.gif
  kvant play acorn

Run `kvant COMMAND --help` for a command's options and examples.";

/// Without `XDG_RUNTIME_DIR`, as on a server, Mesa's device selection layer prints errors about Wayland
/// whenever GPUs are listed. kvant selects its own device, so the layer is turned off there.
#[cfg(all(feature = "gpu", target_os = "linux"))]
#[expect(
    unsafe_code,
    reason = "only an environment variable disables the layer"
)]
fn disable_mesa_device_selection() {
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: `main` calls this first, so there is no other thread to read the environment.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

fn main() -> ExitCode {
    #[cfg(all(feature = "gpu", target_os = "linux"))]
    disable_mesa_device_selection();
    // With this, `-g -5` reaches its value parser and is not reported as an unknown option.
    let parser = Cli::command().mut_subcommands(|command| command.allow_negative_numbers(true));
    let parsed = Cli::from_arg_matches(&parser.get_matches());
    let command = parsed.unwrap_or_else(|error| error.exit()).command;
    let mut out = Output::new();
    let result = command.run(&mut out);
    let flushed = out.flush().map_err(anyhow::Error::from);
    exit_status::report_result(result.and_then(|status| flushed.map(|()| status)))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_arguments_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
