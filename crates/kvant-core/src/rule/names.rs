//! The common names of rules.

use super::Rule;

/// Each name with its rule. Where a rule has several, the usual one is first.
const NAMES: &[(&str, &str)] = &[
    ("Life", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Conway", "B3/S23"),
    ("Game of Life", "B3/S23"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
    ("Amoeba", "B357/S1358"),
    ("Anneal", "B4678/S35678"),
    ("AntiLife", "B0123478/S01234678"),
    ("Brian's Brain", "/2/3"),
    ("Coral", "B3/S45678"),
    ("Day & Night", "B3678/S34678"),
    ("Day and Night", "B3678/S34678"),
    ("Diamoeba", "B35678/S5678"),
    ("DryLife", "B37/S23"),
    ("HighLife", "B36/S23"),
    ("Just Friends", "B2-a/S12"),
    ("Life without Death", "B3/S012345678"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Morley", "B368/S245"),
    ("Move", "B368/S245"),
    ("Pedestrian Life", "B38/S23"),
    ("Replicator", "B1357/S1357"),
    ("Seeds", "B2/S"),
    ("Star Wars", "345/2/4"),
    ("tlife", "B3/S2-i34q"),
];

/// The rule for a name, in any case and with any spacing or punctuation.
pub(super) fn find_notation(name: &str) -> Option<&'static str> {
    fn letters(text: &str) -> impl Iterator<Item = u8> {
        text.bytes()
            .filter(u8::is_ascii_alphanumeric)
            .map(|byte| byte.to_ascii_lowercase())
    }
    NAMES
        .iter()
        .find(|(known, _)| letters(known).eq(letters(name)))
        .map(|&(_, rule)| rule)
}

impl Rule {
    /// The rule's common name, whatever its board, if it has one.
    pub fn name(&self) -> Option<&'static str> {
        let notation = self.clone().with_topology(Default::default()).to_string();
        NAMES
            .iter()
            .find(|(_, rule)| *rule == notation)
            .map(|&(name, _)| name)
    }

    /// The names that parse as rules, each with its rule in canonical form.
    pub fn names() -> impl Iterator<Item = (&'static str, &'static str)> {
        NAMES.iter().copied()
    }
}
