//! The search path for rule files.

use super::appearance::apply_appearance;
use super::load::{has_definition, load_definition};
use super::text::{RuleText, RuleTextKind};
use crate::{Limits, Result, UnknownRule};
use kvant_core::rule::{MultiStateRule, Table, input_offsets};
use kvant_core::{Budget, Rule, RuleError};
use std::env;
use std::path::{Path, PathBuf};

/// Built-in names that [`Rule::names`] does not list.
const OTHER_BUILT_IN_NAMES: [&str; 7] = [
    "WireWorld",
    "JvN29",
    "Nobili32",
    "Hutton32",
    "LifeHistory",
    "LifeSuper",
    "LifeInvestigator",
];

/// An error quotes at most this many characters of a name.
const MAX_QUOTED_NAME_LENGTH: usize = 120;

/// Resolves a rule's text, which may name one of Golly's rule files.
///
/// A rule in notation, such as `B3/S23` or `LifeHistory`, needs no file. For any other name, the first
/// of these that has `NAME.rule`, `NAME.table` or `NAME.tree` supplies the rule:
///
/// 1. The directories given to [`with_directory`](Self::with_directory).
/// 2. The zip archive and the directory of the pattern file, when a [`Reader`](crate::Reader) reads one.
/// 3. The directories in the environment variable `KVANT_RULES_DIR`.
/// 4. The built-in rules, such as `HighLife` and `WireWorld`.
/// 5. The rule directories of an installed Golly.
///
/// Slashes in a name become underscores, so no name refers to a file outside those directories.
///
/// ```
/// # let directory = tempfile::tempdir()?;
/// # let directory = directory.path();
/// let table = "n_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n010002\n";
/// std::fs::write(directory.join("Spark.table"), table)?;
///
/// let resolver = kvant_io::RuleResolver::new().with_directory(directory);
/// assert_eq!(resolver.resolve("Spark:T50,50")?.states(), 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct RuleResolver {
    directories: Vec<PathBuf>,
    ignores_system_directories: bool,
}

impl RuleResolver {
    /// A resolver with the default search path.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also searches `directory`, after those that were added earlier.
    #[must_use]
    pub fn with_directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directories.push(directory.into());
        self
    }

    /// Whether to search `KVANT_RULES_DIR` and Golly's directories, as is the default.
    #[must_use]
    pub fn with_system_directories(self, is_enabled: bool) -> Self {
        Self {
            ignores_system_directories: !is_enabled,
            ..self
        }
    }

    /// The rule for `text`: a notation or a name, with an optional board.
    ///
    /// # Errors
    /// If the notation is invalid, no rule has the name, or its file is malformed or exceeds the
    /// default [`Limits`].
    pub fn resolve(&self, text: &str) -> Result<Rule> {
        let search = RuleSearch {
            resolver: self,
            pattern_locations: &[],
            limits: Limits::default(),
            budget: &Budget::new(),
        };
        search.resolve(text, None)
    }

    fn list_environment_directories(&self) -> Vec<PathBuf> {
        let paths = env::var_os("KVANT_RULES_DIR").filter(|_| !self.ignores_system_directories);
        let directories = paths.iter().flat_map(env::split_paths);
        directories
            .filter(|directory| !directory.as_os_str().is_empty())
            .collect()
    }

    /// Golly's directory for the user's rules on each platform, then those that packages install.
    fn list_golly_directories(&self) -> Vec<PathBuf> {
        if self.ignores_system_directories {
            return Vec::new();
        }
        let home = env::home_dir();
        let user_directories = [
            home.as_ref().map(|home| home.join(".golly/Rules")),
            home.as_ref()
                .map(|home| home.join("Library/Application Support/Golly/Rules")),
            env::var_os("APPDATA").map(|data| Path::new(&data).join("Golly/Rules")),
        ];
        let installed_directories = [
            "/usr/local/share/golly/Rules",
            "/usr/share/golly/Rules",
            "/Applications/Golly/Rules",
        ];
        let directories = user_directories.into_iter().flatten();
        let directories = directories.chain(installed_directories.map(PathBuf::from));
        directories.filter(|directory| directory.is_dir()).collect()
    }
}

/// A directory or an archive that may contain rule files.
pub(crate) trait RuleLocation {
    fn path(&self) -> &Path;

    /// Reads the file called `file_name`, which has no separator, if it exists.
    fn read_rule_text(
        &self,
        file_name: &str,
        kind: RuleTextKind,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Option<RuleText>>;

    fn list_file_names(&self) -> Vec<PathBuf>;
}

impl RuleLocation for PathBuf {
    fn path(&self) -> &Path {
        self
    }

    fn read_rule_text(
        &self,
        file_name: &str,
        kind: RuleTextKind,
        limits: &Limits,
        budget: &Budget,
    ) -> Result<Option<RuleText>> {
        let path = self.join(file_name);
        // A FIFO or a device with that name must not be opened.
        let text = path
            .is_file()
            .then(|| RuleText::read_file(&path, kind, limits, budget));
        text.transpose()
    }

    fn list_file_names(&self) -> Vec<PathBuf> {
        let entries = self.read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().into()).collect()
    }
}

/// Splits a rule's text into its name or notation, and its board.
pub(crate) fn split_rule_name(text: &str) -> (&str, &str) {
    let (name, board) = text.split_once(':').unwrap_or((text, ""));
    (name.trim(), board)
}

/// Whether a rule file may define `name`. It may not redefine a notation.
pub(crate) fn is_file_name(name: &str) -> bool {
    // The commonest rule is not parsed twice.
    name != "B3/S23"
        && match name.parse::<Rule>() {
            Ok(rule) => rule.markers().is_none() && !name.contains(['/', ',']),
            Err(error) => error != RuleError::Empty,
        }
}

/// One search, with the locations of the pattern that needs the rule.
#[derive(Clone, Copy)]
pub(crate) struct RuleSearch<'a> {
    pub(crate) resolver: &'a RuleResolver,
    pub(crate) pattern_locations: &'a [&'a dyn RuleLocation],
    pub(crate) limits: Limits,
    pub(crate) budget: &'a Budget,
}

impl RuleSearch<'_> {
    /// `embedded` is a rule file with the same name, which precedes the search path.
    pub(crate) fn resolve(&self, text: &str, embedded: Option<RuleText>) -> Result<Rule> {
        let (name, board) = split_rule_name(text);
        if !is_file_name(name) {
            return Ok(text.parse()?);
        }
        let built_in = name.parse::<Rule>();
        let environment_directories = self.resolver.list_environment_directories();
        let golly_directories = match built_in {
            Ok(_) => Vec::new(),
            Err(_) => self.resolver.list_golly_directories(),
        };
        let locations: Vec<&dyn RuleLocation> =
            (self.resolver.directories.iter().map(|path| path as _))
                .chain(self.pattern_locations.iter().copied())
                .chain(
                    environment_directories
                        .iter()
                        .chain(&golly_directories)
                        .map(|path| path as _),
                )
                .collect();

        let mut texts = self.find_texts(name, embedded, &locations)?;
        let definition = texts.last().filter(|text| has_definition(text));
        let loaded = definition.map(|text| load_definition(name, text, &self.limits, self.budget));
        let rule = match (loaded.transpose()?, built_in) {
            (Some(loaded), Ok(built_in)) if !is_equivalent(&loaded, &built_in) => loaded,
            (_, Ok(built_in)) => match built_in.as_multi_state() {
                Some(rule) if !texts.is_empty() => rule.clone(),
                _ => return Ok(text.parse()?),
            },
            (Some(loaded), Err(_)) => loaded,
            (None, Err(_)) if let Some(text) = texts.first() => {
                load_definition(name, text, &self.limits, self.budget)?
            }
            (None, Err(RuleError::UnknownName(_))) => {
                return Err(describe_unknown_rule(name, &locations).into());
            }
            (None, Err(error)) => return Err(error.into()),
        };
        if let Some((family, _)) = name.rsplit_once('-') {
            texts.extend(self.find_shared_text(family, &locations)?);
        }
        let rule = Rule::from(apply_appearance(rule, &texts));
        Ok(rule.with_topology(board.parse().map_err(RuleError::from)?))
    }

    /// The files for `name`, in order, up to the first that has a table or a tree. The earlier ones
    /// can only supply colours and state names.
    fn find_texts(
        &self,
        name: &str,
        embedded: Option<RuleText>,
        locations: &[&dyn RuleLocation],
    ) -> Result<Vec<RuleText>> {
        let mut texts = Vec::from_iter(embedded);
        for location in locations {
            for (extension, kind) in RuleTextKind::EXTENSIONS {
                if texts.last().is_some_and(has_definition) {
                    return Ok(texts);
                }
                let file_name = format_file_name(name, extension);
                texts.extend(location.read_rule_text(
                    &file_name,
                    kind,
                    &self.limits,
                    self.budget,
                )?);
            }
        }
        Ok(texts)
    }

    /// `FAMILY-shared.rule`, which supplies the sections that `FAMILY-NAME.rule` lacks.
    fn find_shared_text(
        &self,
        family: &str,
        locations: &[&dyn RuleLocation],
    ) -> Result<Option<RuleText>> {
        let file_name = format_file_name(&format!("{family}-shared"), "rule");
        let mut texts = locations.iter().map(|location| {
            location.read_rule_text(
                &file_name,
                RuleTextKind::Sections,
                &self.limits,
                self.budget,
            )
        });
        texts.find_map(Result::transpose).transpose()
    }
}

/// A single path component: `name` has no colon, and its separators are replaced.
fn format_file_name(name: &str, extension: &str) -> String {
    format!("{}.{extension}", name.replace(['/', '\\'], "_"))
}

/// Whether a file defines the same function as the built-in rule with its name, which is then
/// preferred because it runs faster and needs no file.
fn is_equivalent(loaded: &MultiStateRule, built_in: &Rule) -> bool {
    match (loaded.diagram(), built_in.as_multi_state()) {
        (diagram, Some(built_in)) => diagram == built_in.diagram(),
        (Some(diagram), None) if diagram.state_count() == 2 && built_in.states() == 2 => {
            let table = Table::from_fn(|cells| {
                let offsets = input_offsets(diagram.neighbourhood()).iter();
                let inputs: Vec<u8> = offsets.map(|&(dx, dy)| cells.at(dx, dy).into()).collect();
                diagram.next_state(&inputs) == 1
            });
            built_in.is_life_like() && !built_in.has_b0() && table == *built_in.table()
        }
        _ => false,
    }
}

fn describe_unknown_rule(name: &str, locations: &[&dyn RuleLocation]) -> UnknownRule {
    let name: String = name.chars().take(MAX_QUOTED_NAME_LENGTH).collect();
    let file_names = locations
        .iter()
        .flat_map(|location| location.list_file_names());
    let file_stems = file_names
        .filter(|file_name| RuleTextKind::for_path(file_name).is_some())
        .filter_map(|file_name| Some(file_name.file_stem()?.to_str()?.to_owned()));
    let built_in_names = Rule::names()
        .map(|(name, _)| name)
        .chain(OTHER_BUILT_IN_NAMES);
    let lowercase_name = name.to_lowercase();
    let measure_distance = |candidate: String| {
        let distance = strsim::damerau_levenshtein(&lowercase_name, &candidate.to_lowercase());
        let is_close = 3 * distance <= name.len().max(candidate.len()) && candidate != name;
        is_close.then_some((distance, candidate))
    };
    let candidates = built_in_names.map(str::to_owned).chain(file_stems);
    let suggestion = candidates.filter_map(measure_distance).min();
    UnknownRule {
        directories: locations
            .iter()
            .map(|location| location.path().into())
            .collect(),
        suggestion: suggestion.map(|(_, name)| name),
        name,
    }
}
