//! The PATTERN argument, and other files to read.

use crate::exit_status::{format_error_chain, usage_error};
use crate::output::{escape_controls, print_warning};
use crate::save::has_extension;
use anyhow::{Context, Result, anyhow};
use kvant::io::{ErrorKind, Limits, Loaded, Reader, RuleResolver, apgcode};
use kvant::{MemoryCap, Pattern, Rule, Topology, patterns};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf, is_separator};

/// A pattern, and how to read it.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct PatternArgs {
    /// A file, - for standard input, a name from `kvant patterns`, an apgcode, or RLE text
    #[arg(value_name = "PATTERN")]
    pub(crate) source: PathBuf,

    #[command(flatten)]
    pub(crate) reading: ReadArgs,
}

/// The options for reading a pattern.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct ReadArgs {
    /// Use this rule and board, such as B36/S23, HighLife, B3/S23:T100,100 or a rule file
    #[arg(short, long)]
    rule: Option<String>,

    /// Search this directory first for NAME.rule; may be repeated
    #[arg(long, value_name = "DIR", value_parser = parse_directory)]
    rules_dir: Vec<PathBuf>,

    /// Drop the cells that are off the rule's board, which are otherwise an error
    #[arg(long)]
    crop: bool,
}

/// What a PATTERN argument refers to.
enum PatternSource<'a> {
    File(&'a Path),
    StandardInput,
    Apgcode(&'a str),
    Text(&'a str),
    BuiltInName(&'a str),
}

impl<'a> PatternSource<'a> {
    /// An existing file takes precedence over a name or text, but a directory does not.
    fn classify(argument: &'a Path) -> Self {
        let is_file = argument.symlink_metadata().is_ok() && !argument.is_dir();
        let is_rle_body = |text: &str| {
            text.chars()
                .all(|c| c.is_ascii_digit() || "bo$".contains(c))
        };
        match argument.to_str() {
            Some("-") => Self::StandardInput,
            _ if is_file => Self::File(argument),
            Some(text) if text.trim_end().ends_with('!') || text.contains('\n') => Self::Text(text),
            Some(text) if text.contains('o') && is_rle_body(text) => Self::Text(text),
            Some(code) if apgcode::is_code(code) => Self::Apgcode(code),
            Some(name) if !name.contains(is_separator) => Self::BuiltInName(name),
            _ => Self::File(argument),
        }
    }
}

/// A pattern and, unless it is built in, the details of its file.
#[derive(Debug)]
pub(crate) enum LoadedInput {
    Parsed(Loaded),
    BuiltIn(Pattern),
}

impl LoadedInput {
    pub(crate) fn pattern(&self) -> &Pattern {
        match self {
            Self::Parsed(Loaded { pattern, .. }) | Self::BuiltIn(pattern) => pattern,
        }
    }
}

impl PatternArgs {
    /// Reads the pattern and applies `--rule` and `--crop`.
    pub(crate) fn load(&self, memory_cap: MemoryCap) -> Result<Pattern> {
        self.reading.load(&self.source, memory_cap)
    }

    /// As [`load`](Self::load), with the details of the file.
    pub(crate) fn load_details(&self, memory_cap: MemoryCap) -> Result<LoadedInput> {
        self.reading
            .read(&self.source, memory_cap)
            .map_err(add_remedy)
    }

    /// Reads a further pattern, to which `--rule` and `--crop` do not apply.
    pub(crate) fn load_operand(&self, source: &Path, memory_cap: MemoryCap) -> Result<Pattern> {
        let mut reading = self.reading.clone();
        (reading.rule, reading.crop) = (None, false);
        reading.load(source, memory_cap)
    }

    /// Applies `--crop` to an edited pattern, and rejects cells that its rule does not allow.
    pub(crate) fn fit_to_rule(&self, pattern: Pattern) -> Result<Pattern> {
        self.reading.crop_and_check(pattern).map_err(add_remedy)
    }

    /// The pattern's own name, or else its file name.
    pub(crate) fn find_title(&self, pattern: &Pattern) -> String {
        match (&pattern.notes().name, PatternSource::classify(&self.source)) {
            (Some(name), _) => name.to_string(),
            (None, PatternSource::StandardInput | PatternSource::Text(_)) => String::new(),
            (None, _) => escape_controls(self.source.file_name().unwrap_or_default().display()),
        }
    }
}

impl ReadArgs {
    /// Reads the pattern that the argument `source` refers to.
    pub(crate) fn load(&self, source: &Path, memory_cap: MemoryCap) -> Result<Pattern> {
        let loaded = self.read(source, memory_cap).map_err(add_remedy)?;
        Ok(loaded.pattern().clone())
    }

    /// A reader with the settings that apply to every pattern file of the command.
    pub(crate) fn build_reader(&self, memory: MemoryCap) -> Reader {
        let reader = Reader::new().with_rule_resolver(self.build_resolver());
        reader.with_limits(Limits {
            memory,
            ..Limits::default()
        })
    }

    fn build_resolver(&self) -> RuleResolver {
        (self.rules_dir.iter()).fold(RuleResolver::new(), RuleResolver::with_directory)
    }

    fn read(&self, source: &Path, memory_cap: MemoryCap) -> Result<LoadedInput> {
        let mut reader = self.build_reader(memory_cap).with_cropping(self.crop);
        if let Some(text) = &self.rule {
            reader = match read_rule_path(text)? {
                Some(rule) => reader.with_rule(rule),
                None => reader.with_rule_text(text),
            };
        }
        let loaded = match PatternSource::classify(source) {
            PatternSource::File(path) => reader.read(path).map_err(anyhow::Error::from),
            PatternSource::StandardInput => reader.read_from(io::stdin()).context("standard input"),
            PatternSource::Apgcode(code) => reader.parse(code).context(code.to_owned()),
            PatternSource::Text(text) => reader.parse(text).context("PATTERN, read as text"),
            PatternSource::BuiltInName(name) => {
                return self.load_built_in(name).map(LoadedInput::BuiltIn);
            }
        };
        let loaded = loaded.map_err(|error| self.attribute_rule_error(error))?;
        if let Some(topology) = loaded.file_topology
            && loaded.pattern.rule().topology().is_plane()
        {
            let bounded_rule =
                escape_controls(loaded.pattern.rule().clone().with_topology(topology));
            print_warning(format_args!(
                "note: --rule removes the file's bounded board; --rule {bounded_rule} keeps it"
            ));
        }
        Ok(LoadedInput::Parsed(loaded))
    }

    fn load_built_in(&self, name: &str) -> Result<Pattern> {
        let pattern = patterns::get(name).map_err(|unknown| match Path::new(name).is_dir() {
            true => anyhow!("{name} is a directory"),
            false => anyhow!("there is no such file, and {unknown}"),
        })?;
        let Some(text) = &self.rule else {
            return self.crop_and_check(pattern);
        };
        let rule = match read_rule_path(text)? {
            Some(rule) => rule,
            None => (self.build_resolver().resolve(text))
                .map_err(|error| self.attribute_rule_error(error.into()))?,
        };
        self.crop_and_check(pattern.with_rule(rule))
    }

    /// Makes an invalid or unknown `--rule` a usage error. It is resolved only with the pattern,
    /// because the pattern's file or directory may define it.
    fn attribute_rule_error(&self, error: anyhow::Error) -> anyhow::Error {
        let cause = error.downcast_ref::<kvant::io::Error>();
        // An error with a position is in a rule file.
        match cause
            .filter(|cause| cause.position().is_none())
            .map(kvant::io::Error::kind)
        {
            Some(kind @ (ErrorKind::Rule(_) | ErrorKind::UnknownRule(_)))
                if self.rule.is_some() =>
            {
                usage_error(format_args!("invalid value for --rule: {kind}"))
            }
            _ => error,
        }
    }

    fn crop_and_check(&self, pattern: Pattern) -> Result<Pattern> {
        let pattern = if self.crop {
            pattern.cropped_to_board()
        } else {
            pattern
        };
        pattern.check()?;
        Ok(pattern)
    }
}

fn parse_directory(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    path.is_dir()
        .then_some(path)
        .ok_or("there is no such directory")
}

/// The rule for a `--rule` value that is the path of a rule file, with an optional board.
fn read_rule_path(text: &str) -> Result<Option<Rule>> {
    let is_rule_path = |path: &str| {
        ["rule", "table", "tree"]
            .iter()
            .any(|extension| has_extension(path.as_ref(), extension))
    };
    let (path, board) = match text.rsplit_once(':') {
        _ if is_rule_path(text) => (text, ""),
        Some((path, board)) if is_rule_path(path) => (path, board),
        _ => return Ok(None),
    };
    let topology = board.parse::<Topology>().map_err(usage_error)?;
    Ok(Some(kvant::io::read_rule(path)?.with_topology(topology)))
}

/// Names the option that would avoid `error`, if there is one.
fn add_remedy(error: anyhow::Error) -> anyhow::Error {
    let cause = match error.downcast_ref().map(kvant::io::Error::kind) {
        Some(ErrorKind::UnknownRule(unknown)) if unknown.suggestion.is_none() => {
            return anyhow!(
                "{}; --rules-dir adds a directory",
                format_error_chain(&error)
            );
        }
        Some(ErrorKind::Pattern(cause)) => Some(cause),
        _ => error.downcast_ref(),
    };
    let remedy = match cause {
        Some(kvant::Error::DoesNotFit { .. }) => "--crop drops the cells outside",
        Some(kvant::Error::Memory { .. }) => "--memory raises it",
        _ => return error,
    };
    anyhow!("{}; {remedy}", format_error_chain(&error))
}

/// A text file, or standard input for `-`, in UTF-8 or as its byte order mark says.
pub(crate) fn open_text(path: &Path) -> Result<impl BufRead + use<>> {
    let bytes: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin().lock()),
        _ => Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?),
    };
    let mut text = encoding_rs_io::DecodeReaderBytesBuilder::new();
    Ok(BufReader::new(text.strip_bom(true).build(bytes)))
}
