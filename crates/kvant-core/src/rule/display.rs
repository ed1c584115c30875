//! The canonical spelling of a rule, which is Golly's. A table gets the simplest notation that can
//! express it, however the rule was written.

use super::table::CENTRE;
use super::{Family, Neighbourhood, Rule, Surroundings, hensel, map, wolfram};
use std::fmt;

impl Rule {
    /// What follows the B and the S, unless only MAP can express the rule.
    fn format_birth_and_survival(&self) -> Option<[String; 2]> {
        if let Some(totals) = self.table.totals(self.neighbourhood) {
            let digits = |counts: u16| {
                ('0'..='8')
                    .zip(0..)
                    .filter(move |(_, n)| counts >> n & 1 == 1)
            };
            let text = |counts| digits(counts).map(|(digit, _)| digit).collect();
            return Some([totals.birth, totals.survival].map(text));
        }
        let has_hensel_notation =
            self.neighbourhood == Neighbourhood::Moore && self.table.is_isotropic();
        has_hensel_notation.then(|| {
            [0, CENTRE].map(|centre| (0..=8).map(|n| self.format_term(centre, n)).collect())
        })
    }

    /// One count of an isotropic rule, such as `2-a`.
    fn format_term(&self, centre: u16, count: u32) -> String {
        let live = |neighbours: u16| self.table.next(Surroundings(neighbours | centre));
        let letters = |expected: bool| -> String {
            let matching = hensel::letters(count).filter(|(_, cells)| live(cells.0) == expected);
            matching.map(|(letter, _)| letter).collect()
        };
        let (with, without) = (letters(true), letters(false));
        let present = match count {
            0 => live(0),
            8 => live(Surroundings::FULL.0 & !CENTRE),
            _ => !with.is_empty(),
        };
        match present {
            false => String::new(),
            true if without.is_empty() => count.to_string(),
            true if without.len() + 1 < with.len() => format!("{count}-{without}"),
            true => format!("{count}{with}"),
        }
    }

    /// The notation of a Life-like rule without its board, in any form but Wolfram's.
    fn format_life_like(&self) -> String {
        let suffix = match self.neighbourhood {
            Neighbourhood::Moore => "",
            Neighbourhood::Hexagonal => "H",
            Neighbourhood::VonNeumann => "V",
        };
        match (self.format_birth_and_survival(), self.states) {
            (Some([birth, survival]), 2) => format!("B{birth}/S{survival}{suffix}"),
            (Some([birth, survival]), states) => format!("{survival}/{birth}/{states}{suffix}"),
            (None, 2) => map::format(self),
            (None, states) => format!("{}/{states}", map::format(self)),
        }
    }

    /// The notation of a two-state rule before `History`, `Super` or `Investigator`.
    pub(super) fn format_as_base(&self) -> String {
        let notation = self.format_life_like();
        match notation.strip_prefix("B3/S23") {
            Some(suffix @ ("" | "H" | "V")) => format!("Life{suffix}"),
            _ => notation,
        }
    }

    /// The rule's Wolfram number, if no other notation but MAP expresses it.
    fn find_wolfram_number(&self) -> Option<u8> {
        let is_candidate = self.states == 2 && self.neighbourhood == Neighbourhood::Moore;
        wolfram::find_number(&self.table).filter(|&number| is_candidate && number != 0)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = match (self.family(), self.find_wolfram_number()) {
            (Family::Range(rule), _) => rule.to_string(),
            (Family::MultiState(rule), _) => rule.name().into(),
            (Family::LifeLike, Some(number)) => format!("W{number}"),
            (Family::LifeLike, None) => self.format_life_like(),
        };
        if !self.topology.is_plane() {
            text = format!("{text}:{}", self.topology);
        }
        f.pad(&text)
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
