//! Golly's rule files: `@RULE name`, then sections such as `@TABLE`, `@TREE`, `@COLORS` and `@NAMES`.
//!
//! | Module | Job |
//! |---|---|
//! | `text` | Reads a file and splits it into sections |
//! | `table`, `table_compiler` | Parse a `@TABLE` and compile it to a decision diagram |
//! | `tree` | Parses a `@TREE` |
//! | `appearance` | Parses `@COLORS` and `@NAMES` |
//! | `load` | Builds a rule from those parts |
//! | `resolver` | Finds the file for a rule's name |
//! | `write` | Formats a rule as a file |

mod appearance;
mod load;
mod resolver;
mod table;
mod table_compiler;
mod text;
mod tree;
mod write;

pub use load::{parse_rule, read_rule};
pub use resolver::RuleResolver;
pub(crate) use resolver::{RuleLocation, RuleSearch, is_file_name, split_rule_name};
pub(crate) use text::{RuleText, RuleTextKind};
pub use write::rule_to_string;
pub(crate) use write::{check_rule_name, find_custom_rule, format_embedded_rule};
