//! Catagolue's haul files.

use super::SoupReport;
use crate::AnalysisError;
use kvant_core::Rule;
use md5::{Digest, Md5};
use std::fmt::Write;

impl SoupReport {
    /// The text of a haul file, the form in which apgsearch reports to Catagolue. Its first line is
    /// `testing` where an upload would be authenticated.
    ///
    /// # Errors
    /// Unless the soups have a [root](crate::Soups::from_root), and a rule that Catagolue has a name for.
    pub fn to_haul(&self) -> Result<String, AnalysisError> {
        let soups = self.soups();
        let root = soups.root().ok_or(AnalysisError::HaulSeed(soups.seed()))?;
        let object_count: u128 = self.finds().iter().map(|find| u128::from(find.count)).sum();
        let mut text = format!(
            "testing\n@VERSION kvant-{}\n@MD5 {}\n@ROOT {root}\n@RULE {}\n@SYMMETRY {}\n\
             @NUM_SOUPS {}\n@NUM_OBJECTS {object_count}\n\n@CENSUS TABLE\n",
            env!("CARGO_PKG_VERSION"),
            format_md5(root),
            format_rule(soups.rule())?,
            soups.symmetry(),
            self.count(),
        );
        let mut samples = String::from("\n@SAMPLE_SOUPIDS\n");
        for find in self.finds() {
            let numbers: Vec<_> = self
                .samples(&find.apgcode)
                .iter()
                .map(u64::to_string)
                .collect();
            writeln!(text, "{} {}", find.apgcode, find.count)
                .and_then(|()| writeln!(samples, "{} {}", find.apgcode, numbers.join(" ")))
                .expect("writing to a String cannot fail");
        }
        Ok(text + &samples)
    }
}

/// The MD5 of `text` in lower-case hexadecimal.
pub(super) fn format_md5(text: &str) -> String {
    format!("{:032x}", u128::from_be_bytes(Md5::digest(text).into()))
}

/// Catagolue's name for a rule, such as `b3s23`, `b2s34h` or, with 3 states, `g3b2s`.
fn format_rule(rule: &Rule) -> Result<String, AnalysisError> {
    let two_state_rule = rule
        .clone()
        .with_states(2)
        .ok()
        .map(|rule| rule.to_string());
    let name = two_state_rule.filter(|name| name.starts_with('B') && name.contains("/S"));
    let name = name.ok_or_else(|| AnalysisError::HaulRule(rule.to_string()))?;
    let name = name.replace('/', "").to_ascii_lowercase();
    Ok(match rule.states() {
        2 => name,
        states => format!("g{states}{name}"),
    })
}
