//! Errors in rule files, and in the search for one.

use std::fmt;
use std::path::PathBuf;

/// What is wrong with a rule file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleFileError {
    /// The file has no `@TABLE` or `@TREE` section.
    #[error("the rule has no @TABLE or @TREE section")]
    NoDefinition,
    /// This setting is missing where it is first needed.
    #[error("{0} must be set before this point")]
    MissingSetting(&'static str),
    /// This setting changes after lines that depend on it.
    #[error("{0} cannot change after lines that depend on it")]
    LateSetting(&'static str),
    /// A setting or a field has an invalid value.
    #[error("{parameter} is {value:?}: it must be {expected}")]
    Value {
        /// The name of the setting or field.
        parameter: &'static str,
        /// Its text.
        value: String,
        /// The valid values.
        expected: String,
    },
    /// A line has the wrong number of fields.
    #[error("the line has {count} fields: it must have {expected}")]
    FieldCount {
        /// The number of fields.
        count: usize,
        /// The required number.
        expected: usize,
    },
    /// A field is neither a state nor a variable that has been defined.
    #[error("{0:?} is neither a state nor a variable that is defined before this line")]
    UnknownVariable(String),
    /// The output of a transition is a variable whose value the inputs do not determine.
    #[error("the output variable {name} has {value_count} values and is not bound to an input")]
    UnboundOutput {
        /// The variable.
        name: String,
        /// The number of its values.
        value_count: usize,
    },
    /// A tree does not have the number of nodes that it declares.
    #[error("num_nodes is {declared}, but the tree has {found} nodes")]
    NodeCount {
        /// The value of `num_nodes`.
        declared: u64,
        /// The number of node lines.
        found: u64,
    },
    /// A pattern cannot be saved, because its rule's name would not be read back as a name.
    #[error(
        "the rule name {0:?} would be misread in a pattern file: use letters, digits, '-' and '_', \
         and not the notation of another rule"
    )]
    UnsavableName(String),
}

/// A rule name that is not built in and has no rule file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownRule {
    /// The name, or the start of a very long one.
    pub name: String,
    /// The directories that were searched, in order.
    pub directories: Vec<PathBuf>,
    /// The most similar known name, if any is close.
    pub suggestion: Option<String>,
}

impl fmt::Display for UnknownRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown rule {:?}: it is not built in", self.name)?;
        for (index, directory) in self.directories.iter().enumerate() {
            let separator = match index {
                0 => ", and no .rule, .table or .tree file has that name in",
                _ => ",",
            };
            write!(f, "{separator} {directory:?}")?;
        }
        match &self.suggestion {
            Some(name) => write!(f, "; did you mean {name:?}?"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for UnknownRule {}
