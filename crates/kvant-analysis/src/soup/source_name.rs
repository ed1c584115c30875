//! Catagolue's names for guns and puffers, which apgsearch derives from their populations.
//!
//! The name is `yl{p}_{q}_{gain}_{hash}`. p is the least lag at which the second difference of the
//! population is 0, and q is the period of the first difference at that lag. Over p consecutive
//! generations, take the changes of the population in q generations: `gain` is their sum divided by q, and
//! `hash` is the MD5 of the sums of their squares and their cubes, joined by `#`.

use super::haul::format_md5;
use crate::context::Context;
use crate::growth::IsolatedSource;
use crate::simulation::Simulation;
use crate::{AnalysisError, Analyzer, Apgcode};
use kvant_core::Stop;

/// The multiples of a source's period up to which p is searched for, in turn. It exceeds that period if
/// the output oscillates with another.
const PERIOD_MULTIPLES: [usize; 3] = [1, 6, 60];

/// The largest p that is searched for.
const MAX_PERIOD: usize = 1 << 16;

/// The name of `source`, or `zz_LINEAR` if no p is found.
pub(super) fn name_source(
    analyzer: &Analyzer,
    source: &IsolatedSource,
) -> Result<Apgcode, AnalysisError> {
    let context = Context::new(analyzer, &source.cells)?;
    let to_error = |stop: Stop| stop.at(0);
    let mut simulation = Simulation::start(&context)?.map_err(to_error)?;
    let mut populations = Vec::new();
    for multiple in PERIOD_MULTIPLES {
        let max_period = multiple
            .saturating_mul(source.period as usize)
            .min(MAX_PERIOD);
        while populations.len() < 4 * max_period {
            simulation
                .step_to(simulation.time() + 1)
                .map_err(to_error)?;
            populations.push(i128::from(simulation.cell_count()));
        }
        if let Some(name) = format_name(&populations, max_period) {
            return name.try_into();
        }
    }
    String::from("zz_LINEAR").try_into()
}

fn format_name(populations: &[i128], max_period: usize) -> Option<String> {
    let differences = |lag: usize| {
        populations[lag..]
            .iter()
            .zip(populations)
            .map(|(later, earlier)| later - earlier)
    };
    let has_period = |lag: usize, period: usize| {
        let shifted = populations[period + lag..]
            .iter()
            .zip(&populations[period..]);
        shifted
            .zip(differences(lag))
            .all(|((later, earlier), difference)| later - earlier == difference)
    };
    let p = (1..=max_period).find(|&lag| has_period(lag, lag))?;
    let q = (1..=p).find(|&period| has_period(p, period))?;
    let [sum, squares, cubes] = [1, 2, 3].map(|power| {
        differences(q)
            .take(p)
            .map(|change| change.pow(power))
            .sum::<i128>()
    });
    let hash = format_md5(&format!("{squares}#{cubes}"));
    (sum > 0).then(|| format!("yl{p}_{q}_{}_{hash}", sum / q as i128))
}
