//! `kvant edit`

use crate::exit_status::ExitStatus;
use crate::input::PatternArgs;
use crate::output::Output;
use crate::report::PatternSummary;
use crate::resource_args::ResourceArgs;
use crate::save::OutputArgs;
use crate::value_parsers::{parse_offset, parse_region};
use anyhow::{Context, Result};
use clap::builder::{EnumValueParser, PathBufValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Command};
use kvant::{Bounds, Coord, Symmetry};
use serde_json::json;
use std::path::PathBuf;

/// Crop, transform, move and combine patterns
///
/// The operations are applied in the order given, and each may be repeated.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  kvant edit ash.rle --region -50,-50,100,100 -o centre.rle
  kvant edit glider --transform rotate-180 --translate 20,21 --union glider -o collision.rle")]
pub(crate) struct Args {
    #[command(flatten)]
    input: PatternArgs,

    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    operations: OperationList,

    #[command(flatten)]
    resources: ResourceArgs,
}

#[derive(Clone, Debug)]
enum EditOperation {
    Crop(Bounds),
    Transform(Symmetry),
    Translate(Coord, Coord),
    Union(PathBuf),
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Transform {
    /// No change
    Identity,
    /// A quarter turn clockwise: (x, y) to (-y, x)
    #[value(name = "rotate-90", alias = "rotate90")]
    Rotate90,
    /// (x, y) to (-x, -y)
    #[value(name = "rotate-180", alias = "rotate180")]
    Rotate180,
    /// (x, y) to (y, -x)
    #[value(name = "rotate-270", alias = "rotate270")]
    Rotate270,
    /// (x, y) to (-x, y)
    FlipX,
    /// (x, y) to (x, -y)
    FlipY,
    /// (x, y) to (y, x)
    Transpose,
    /// (x, y) to (-y, -x)
    AntiTranspose,
}

impl From<Transform> for EditOperation {
    fn from(transform: Transform) -> Self {
        Self::Transform(match transform {
            Transform::Identity => Symmetry::Identity,
            Transform::Rotate90 => Symmetry::Rotate90,
            Transform::Rotate180 => Symmetry::Rotate180,
            Transform::Rotate270 => Symmetry::Rotate270,
            Transform::FlipX => Symmetry::FlipX,
            Transform::FlipY => Symmetry::FlipY,
            Transform::Transpose => Symmetry::Transpose,
            Transform::AntiTranspose => Symmetry::AntiTranspose,
        })
    }
}

/// The operations in command-line order, which clap's derive macro does not preserve.
#[derive(Debug)]
struct OperationList(Vec<EditOperation>);

impl OperationList {
    fn build_args() -> [Arg; 4] {
        let build = |name, value_name, help| {
            let arg = Arg::new(name).long(name).value_name(value_name).help(help);
            arg.action(ArgAction::Append).help_heading("Operations")
        };
        [
            build("region", "X,Y,W,H", "Keep only the cells in this rectangle")
                .allow_hyphen_values(true)
                .value_parser(|text: &str| parse_region(text).map(EditOperation::Crop)),
            build(
                "transform",
                "NAME",
                "Rotate or reflect the cells about (0, 0)",
            )
            .ignore_case(true)
            .value_parser(EnumValueParser::<Transform>::new().map(EditOperation::from)),
            build(
                "translate",
                "DX,DY",
                "Move the cells right by DX and down by DY",
            )
            .allow_hyphen_values(true)
            .value_parser(|text: &str| {
                parse_offset(text).map(|(dx, dy)| EditOperation::Translate(dx, dy))
            }),
            build("union", "PATTERN", "Add the cells of another pattern")
                .value_parser(PathBufValueParser::new().map(EditOperation::Union)),
        ]
    }
}

impl clap::Args for OperationList {
    fn augment_args(command: Command) -> Command {
        command.args(Self::build_args())
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for OperationList {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut indexed: Vec<(usize, EditOperation)> = Vec::new();
        for arg in Self::build_args() {
            let id = arg.get_id().as_str();
            let operations = matches.get_many(id).into_iter().flatten().cloned();
            indexed.extend(matches.indices_of(id).into_iter().flatten().zip(operations));
        }
        indexed.sort_by_key(|&(index, _)| index);
        Ok(Self(
            indexed
                .into_iter()
                .map(|(_, operation)| operation)
                .collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

impl Args {
    pub(crate) fn run(self, out: &mut Output) -> Result<ExitStatus> {
        let memory_cap = self.resources.memory_cap();
        let destination = self.output.open(memory_cap)?;
        let budget = self.resources.start()?;
        let mut pattern = self.input.load(memory_cap)?;
        for operation in self.operations.0 {
            pattern = match operation {
                EditOperation::Crop(bounds) => pattern.cropped(bounds),
                EditOperation::Transform(symmetry) => pattern.transformed(symmetry),
                EditOperation::Translate(dx, dy) => pattern.translated(dx, dy),
                EditOperation::Union(source) => {
                    let operand = self
                        .input
                        .load_operand(&source, memory_cap)
                        .context("--union")?;
                    self.resources.check_operand_memory(&pattern, &operand)?;
                    pattern | operand
                }
            };
        }
        let pattern = self.input.fit_to_rule(pattern)?;
        destination.save(&pattern, &budget, out)?;

        let summary = PatternSummary::from_pattern(&pattern);
        if self.output.json {
            out.write_json(&summary.to_json(json!({})))?;
        } else if !destination.is_standard_output() {
            summary.write_fields(out)?;
            summary.write_preview(out)?;
        }
        Ok(ExitStatus::Success)
    }
}
