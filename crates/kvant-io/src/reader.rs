//! From bytes to a pattern: decompress, decode the text, detect the format and call its parser.

use crate::input::{INITIAL_BUFFER_BYTES, Input};
use crate::parse_context::{ParseContext, RuleOverride};
use crate::rule_file::{RuleLocation, RuleSearch};
use crate::source::{MeteredSource, decode_text, unwrap_read_error};
use crate::{Error, Format, Limits, Result, RuleResolver};
use crate::{apgcode, detect, life105, life106, macrocell, mcell, plaintext, rle};
use kvant_core::{Budget, Pattern, Rule, Topology};
use std::cell::Cell;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

const GZIP_SIGNATURE: &[u8] = &[0x1f, 0x8b];
const ZIP_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];

/// Reads patterns, with options.
///
/// ```
/// use kvant_io::{Format, Reader};
///
/// let reader = Reader::new().with_rule("B36/S23:T8,8".parse()?);
/// let loaded = reader.parse("x = 3, y = 1, rule = B3/S23\n3o!")?;
/// assert_eq!(loaded.format, Format::Rle);
/// assert_eq!(loaded.pattern.rule().to_string(), "B36/S23:T8,8");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    rule: Option<RuleOverride>,
    rule_resolver: RuleResolver,
    cropping: bool,
    limits: Limits,
    budget: Budget,
}

/// A pattern, with the properties of its file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loaded {
    /// The pattern, which passes [`Pattern::check`].
    pub pattern: Pattern,
    /// The file's format.
    pub format: Format,
    /// Whether the file was gzipped.
    pub gzipped: bool,
    /// The file's rule, such as `LifeHistory`, if [`Reader::with_rule`] reduced its marker states to
    /// live and dead.
    pub reduced_from: Option<String>,
    /// The board that the file names, unless that is the unbounded plane. It differs from the
    /// pattern's if [`Reader::with_rule`] replaced it.
    pub file_topology: Option<Topology>,
}

impl Reader {
    /// A reader that follows the file, within the default [`Limits`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this rule and its board in place of the file's, which then need not be supported.
    ///
    /// Unless `rule` is a multi-state rule, the marker states of a History or Super file are reduced:
    /// odd states are live.
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        Self {
            rule: Some(RuleOverride::Rule(rule)),
            ..self
        }
    }

    /// Like [`with_rule`](Self::with_rule), for a rule that is resolved as if the file named it. So it
    /// can be a rule file in the pattern's directory or archive, or the file's embedded rule on another
    /// board.
    #[must_use]
    pub fn with_rule_text(self, text: impl Into<String>) -> Self {
        let rule = Some(RuleOverride::Text(text.into()));
        Self { rule, ..self }
    }

    /// Uses another search path for rule files.
    #[must_use]
    pub fn with_rule_resolver(self, rule_resolver: RuleResolver) -> Self {
        Self {
            rule_resolver,
            ..self
        }
    }

    /// Whether to drop the cells that are off a bounded board. Otherwise they are an error.
    #[must_use]
    pub fn with_cropping(self, cropping: bool) -> Self {
        Self { cropping, ..self }
    }

    /// Uses other limits.
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Fails with [`ErrorKind::Stopped`](crate::ErrorKind::Stopped) once `budget` is cancelled or
    /// times out. A `read` call that blocks in the source is not interrupted.
    #[must_use]
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Reads a file. It fails as [`read_from`](Self::read_from) does, and the error names the file.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Loaded> {
        let path = path.as_ref();
        let file = File::open(path).map_err(Error::from);
        file.and_then(|mut file| self.read_stream(&mut file, Some(path)))
            .map_err(|error| error.in_file(path))
    }

    /// Reads a string, or bytes. It fails as [`read_from`](Self::read_from) does.
    pub fn parse(&self, text: impl AsRef<[u8]>) -> Result<Loaded> {
        self.read_from(text.as_ref())
    }

    /// Reads a stream, which needs no buffer, to its end.
    ///
    /// # Errors
    /// If the stream fails, the text is malformed, ambiguous, truncated or exceeds a limit, the rule is
    /// invalid or not found, or the cells do not suit the rule and its board.
    pub fn read_from(&self, mut source: impl Read) -> Result<Loaded> {
        self.read_stream(&mut source, None)
    }

    fn read_stream(&self, source: &mut dyn Read, path: Option<&Path>) -> Result<Loaded> {
        let (budget, byte_count) = (&self.budget.start(), &Cell::new(0));
        let directory = path
            .and_then(Path::parent)
            .map(|parent| match parent.is_empty() {
                true => PathBuf::from("."),
                false => parent.into(),
            });
        let locations: Vec<&dyn RuleLocation> = directory.iter().map(|path| path as _).collect();
        let rule_search = RuleSearch {
            resolver: &self.rule_resolver,
            pattern_locations: &locations,
            limits: self.limits,
            budget,
        };
        let source = MeteredSource {
            source,
            byte_count,
            max_bytes: self.limits.file_bytes,
            budget,
        };
        // Signatures are read a few bytes at a time, which must not each be a system call.
        let mut source = BufReader::with_capacity(INITIAL_BUFFER_BYTES, source);
        let mut signature = Vec::new();
        let peeked = (&mut source).take(4).read_to_end(&mut signature);
        peeked.map_err(unwrap_read_error)?;
        let mut source = signature.chain(source);
        match (
            signature.starts_with(GZIP_SIGNATURE),
            ZIP_SIGNATURES.contains(&&signature[..]),
        ) {
            (false, false) => self.read_text(&mut source, None, rule_search),
            #[cfg(feature = "compression")]
            (true, _) => {
                let mut decoder = crate::gzip::Decoder::new(BufReader::new(source));
                let loaded = self.read_text(&mut decoder, Some(byte_count), rule_search)?;
                Ok(Loaded {
                    gzipped: true,
                    ..loaded
                })
            }
            #[cfg(feature = "compression")]
            (_, true) => self.read_archive(&mut source, path, rule_search),
            #[cfg(not(feature = "compression"))]
            (is_gzip, _) => {
                Err(crate::ErrorKind::Unsupported(if is_gzip { "gzip" } else { "zip" }).into())
            }
        }
    }

    #[cfg(feature = "compression")]
    fn read_archive(
        &self,
        source: &mut dyn Read,
        path: Option<&Path>,
        rule_search: RuleSearch,
    ) -> Result<Loaded> {
        let bytes = crate::archive::buffer_archive(source, &self.limits)?;
        let archive =
            crate::archive::Archive::open(&bytes, path.unwrap_or(Path::new("zip archive")))?;
        let rule_search = RuleSearch {
            pattern_locations: &[&[&archive as _], rule_search.pattern_locations].concat(),
            ..rule_search
        };
        archive.read_entry(archive.find_pattern()?, &self.limits, |source| {
            let mut source = MeteredSource {
                source,
                byte_count: &Cell::new(0),
                max_bytes: self.limits.file_bytes,
                budget: rule_search.budget,
            };
            self.read_text(&mut source, None, rule_search)
        })
    }

    fn read_text(
        &self,
        source: &mut dyn Read,
        compressed_bytes: Option<&Cell<u64>>,
        rule_search: RuleSearch,
    ) -> Result<Loaded> {
        let mut text = decode_text(source);
        let input = &mut Input::new(&mut text, compressed_bytes, self.limits);
        let format = detect::detect_format(input, &self.limits)?;
        match format {
            Format::Plaintext => input.allow_plaintext_compression_ratio(),
            _ => input.check_compression_ratio()?,
        }
        let mut context = ParseContext::new(rule_search, self.rule.as_ref());
        let cells = match format {
            Format::Rle => rle::read(input, &mut context),
            Format::Macrocell => macrocell::read(input, &mut context),
            Format::Plaintext => plaintext::read(input, &mut context),
            Format::Life105 => life105::read(input, &mut context),
            Format::Life106 => life106::read(input, &mut context),
            Format::Apgcode => apgcode::read(input, &mut context),
            Format::MCell => mcell::read(input, &mut context),
        }?;
        let file_topology = context.file_topology();
        let (mut pattern, reduced_from) = context.finish(cells)?;
        if self.cropping && !pattern.rule().topology().is_plane() {
            pattern = pattern.cropped_to_board();
        }
        pattern.check()?;
        Ok(Loaded {
            pattern,
            format,
            gzipped: false,
            reduced_from,
            file_topology,
        })
    }
}
