//! One file for each command, with its arguments and a `run` that prints its result.

mod bench;
mod clock;
mod compare;
mod completions;
mod convert;
mod edit;
mod hanoi;
mod identify;
mod info;
mod lifespan;
mod metafy;
mod patterns;
mod play;
mod plot;
mod render;
mod run;
mod soup;
mod verify;

use crate::exit_status::ExitStatus;
use crate::output::Output;
use anyhow::Result;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    Lifespan(lifespan::Args),
    Identify(identify::Args),
    Soup(soup::Args),
    Verify(verify::Args),
    Run(run::Args),
    Play(play::Args),
    Render(render::Args),
    Plot(plot::Args),
    Convert(convert::Args),
    Edit(edit::Args),
    Compare(compare::Args),
    Metafy(metafy::Args),
    Info(info::Args),
    Patterns(patterns::Args),
    Bench(bench::Args),
    Hanoi(hanoi::Args),
    Clock(clock::Args),
    Completions(completions::Args),
}

impl Command {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        match self {
            Self::Lifespan(args) => args.run(out),
            Self::Identify(args) => args.run(out),
            Self::Soup(args) => args.run(out),
            Self::Verify(args) => args.run(out),
            Self::Run(args) => args.run(out),
            Self::Play(args) => args.run(out),
            Self::Render(args) => args.run(out),
            Self::Plot(args) => args.run(out),
            Self::Convert(args) => args.run(out),
            Self::Edit(args) => args.run(out),
            Self::Compare(args) => args.run(out),
            Self::Metafy(args) => args.run(out),
            Self::Info(args) => args.run(out),
            Self::Patterns(args) => args.run(out),
            Self::Bench(args) => args.run(out),
            Self::Hanoi(args) => args.run(out),
            Self::Clock(args) => args.run(out),
            Self::Completions(args) => args.run(out),
        }
    }
}
