//! The result of `lifespan`.

use crate::Census;
use kvant_core::{Count, Stop};
use std::fmt;

/// The long-term behaviour of a pattern.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Fate {
    pub(super) outcome: Outcome,
    pub(super) generation: Count,
    pub(super) population: Count,
    #[cfg_attr(feature = "serde", serde(with = "crate::census::CensusWithStatus"))]
    pub(super) census: Census,
}

/// What `lifespan` proved.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Outcome {
    /// The pattern becomes a union of objects that never interact again.
    Stable,
    /// The whole pattern becomes periodic. `lifespan` reports this on a bounded board or a strip.
    Cycle {
        /// The least period.
        period: u64,
    },
    /// Neither was proved.
    Undecided {
        /// What ended the run.
        cutoff: Cutoff,
        /// The change in population over the later part of the run.
        growth: Growth,
    },
}

/// What ended a run before it had a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Cutoff {
    /// The run reached this limit on generations.
    Limit(u64),
    /// The population exceeded this limit.
    Population(u64),
    /// The budget or the memory cap interrupted the run. More time or memory may give a result.
    Stopped(Stop),
    /// `identify` proved that the pattern settles into something else and never recurs:
    /// see [`Identity::fate`](crate::Identity::fate).
    Settled,
    /// The pattern does not recur after the period that `identify_with_period` was given.
    WrongPeriod(u64),
}

/// The population at two generations.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Growth {
    /// The earlier generation.
    pub since: Count,
    /// The population at the earlier generation.
    pub from: Count,
    /// The number of generations between the two.
    pub generations: u64,
    /// The population at the later generation.
    pub to: Count,
}

impl Fate {
    /// What was proved.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// Whether the pattern was proved to be stable or to have entered a cycle.
    pub fn is_stable(&self) -> bool {
        !matches!(self.outcome, Outcome::Undecided { .. })
    }

    /// What interrupted the run, if the budget or the memory cap did. Every other fate is independent
    /// of both.
    pub fn stop(&self) -> Option<Stop> {
        match self.outcome {
            Outcome::Undecided {
                cutoff: Cutoff::Stopped(stop),
                ..
            } => Some(stop),
            _ => None,
        }
    }

    /// The first generation at which the pattern is stable or in its cycle. If it is
    /// [undecided](Outcome::Undecided), this is the generation reached. It includes the pattern's own
    /// generation.
    pub fn generation(&self) -> Count {
        self.generation.clone()
    }

    /// The population at that generation, spaceships included.
    pub fn population(&self) -> Count {
        self.population.clone()
    }

    /// The objects of a [stable](Outcome::Stable) pattern. For any other outcome the census is not
    /// [available](Census::is_available).
    pub fn census(&self) -> &Census {
        &self.census
    }
}

impl Growth {
    /// The mean number of cells gained in a generation.
    pub fn per_generation(&self) -> f64 {
        (self.to.to_f64() - self.from.to_f64()) / self.generations.max(1) as f64
    }
}

impl From<Stop> for Cutoff {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let at = format!(
            "at generation {} with population {}",
            self.generation, self.population
        );
        match &self.outcome {
            Outcome::Stable => write!(f, "stable {at}: {}", self.census),
            Outcome::Cycle { period } => write!(f, "enters a cycle of period {period} {at}"),
            Outcome::Undecided { cutoff, growth } => {
                write!(f, "undecided {at}: {cutoff}; {growth}")
            }
        }
    }
}

impl fmt::Display for Cutoff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Limit(limit) => write!(f, "the limit of {limit} generations was reached"),
            Self::Population(limit) => write!(f, "the population passed the limit of {limit}"),
            Self::Stopped(stop) => stop.fmt(f),
            Self::Settled => f.write_str("it settles without recurring"),
            Self::WrongPeriod(period) => write!(f, "it does not recur after {period} generations"),
        }
    }
}

impl fmt::Display for Growth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            since,
            from,
            generations,
            to,
        } = self;
        write!(
            f,
            "the population went from {from} to {to} in the {generations} generations after {since}"
        )
    }
}
