//! Serde for a rule, as text.

use super::multi_state::serde::{format_definition, parse_definition};
use super::{Family, Rule};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.family() {
            Family::MultiState(rule) if !rule.is_built_in() => {
                serializer.serialize_str(&format!("{self}{}", format_definition(rule)))
            }
            _ => serializer.collect_str(self),
        }
    }
}

impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let Some((notation, definition)) = text
            .trim_start()
            .split_once('\n')
            .filter(|(_, rest)| !rest.trim().is_empty())
        else {
            return text.parse().map_err(de::Error::custom);
        };
        let (name, board) = notation.split_once(':').unwrap_or((notation, ""));
        let rule = parse_definition(name, definition).map_err(de::Error::custom)?;
        Ok(Self::from(rule).with_topology(board.parse().map_err(de::Error::custom)?))
    }
}
