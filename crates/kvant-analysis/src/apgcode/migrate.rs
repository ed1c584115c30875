//! Upgrades the apgcodes in version 1 soup reports.

use crate::{AnalysisError, Apgcode, lifespan};
use kvant_core::Rule;
use kvant_core::rule::Neighbourhood;

/// The current codes of the objects that version 1 listed as `apgcode` under `rule`.
///
/// Only hexagonal rules differ. Version 1 used 4 of their 12 symmetries, and kept cells together
/// that touch along the diagonal that is not in the neighbourhood.
pub(crate) fn migrate_apgcode(
    apgcode: &Apgcode,
    rule: &Rule,
) -> Result<Vec<Apgcode>, AnalysisError> {
    if rule.neighbourhood() != Neighbourhood::Hexagonal {
        return Ok(vec![apgcode.clone()]);
    }
    let invalid = || AnalysisError::Apgcode(apgcode.to_string());
    let pattern = apgcode.to_pattern_with_rule(rule).map_err(|_| invalid())?;
    let fate = lifespan(&pattern)?;
    if !fate.is_stable() || fate.generation() != 0 {
        return Err(invalid());
    }
    let objects = fate.census().iter();
    Ok(objects
        .flat_map(|(apgcode, count)| (0..*count).map(|_| apgcode.clone()))
        .collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_hexagonal_codes_change() {
        let migrate = |code: &str, rule: &str| {
            migrate_apgcode(&code.to_owned().try_into().unwrap(), &rule.parse().unwrap())
        };
        assert_eq!(migrate("xp2_12", "B2/S34H").unwrap(), ["xp2_3"]);
        assert_eq!(migrate("xs2_21", "B3/S0H").unwrap(), ["xs1_1", "xs1_1"]);
        assert_eq!(migrate("xs4_33", "B3/S23").unwrap(), ["xs4_33"]);
        assert!(migrate("xs1_1", "B2/S34H").is_err());
    }
}
