//! The result of `identify`.

use super::Speed;
use crate::growth::LinearGrowth;
use crate::objects::Cell;
use crate::recurrence::Recurrence;
use crate::{Apgcode, Cutoff, Fate};
use kvant_core::{Count, Pattern, Stop};
use std::fmt;

/// The classification of a pattern.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Identity {
    kind: Kind,
    period: Option<u64>,
    displacement: Option<(i64, i64)>,
    growth: Option<u64>,
    apgcode: Option<Apgcode>,
    generation: Option<Count>,
    fate: Option<Box<Fate>>,
    stop: Option<Stop>,
}

/// The kinds of pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Kind {
    /// It has no cells.
    Empty,
    /// It never changes.
    StillLife,
    /// It recurs at the same position.
    Oscillator,
    /// It recurs at another position.
    Spaceship,
    /// A stationary source was observed to recur and produce output.
    Gun,
    /// A moving source was observed to recur and produce ash or spaceships.
    Puffer,
    /// The population was observed to grow linearly, but not from a single recurring source.
    LinearGrowth,
    /// It dies out.
    Vanishing {
        /// The number of generations that this takes, rounded up to an even number under a strobing rule.
        after: u64,
    },
    /// It had neither recurred nor grown linearly when the run ended.
    Unknown(Cutoff),
}

impl Identity {
    pub(super) fn from_kind(kind: Kind) -> Self {
        Self {
            kind,
            period: None,
            displacement: None,
            growth: None,
            apgcode: None,
            generation: None,
            fate: None,
            stop: None,
        }
    }

    pub(super) fn from_recurrence(Recurrence { period, shift }: Recurrence) -> Self {
        let kind = match (period, shift) {
            (1, Cell::ZERO) => Kind::StillLife,
            (_, Cell::ZERO) => Kind::Oscillator,
            _ => Kind::Spaceship,
        };
        Self {
            period: Some(period),
            displacement: Some((shift.x, shift.y)),
            ..Self::from_kind(kind)
        }
    }

    pub(super) fn from_growth(growth: LinearGrowth) -> Self {
        let kind = match growth.shift {
            Some(Cell::ZERO) => Kind::Gun,
            Some(_) => Kind::Puffer,
            None => Kind::LinearGrowth,
        };
        Self {
            period: Some(growth.period),
            displacement: growth.shift.map(|shift| (shift.x, shift.y)),
            growth: Some(growth.gain),
            ..Self::from_kind(kind)
        }
    }

    pub(super) fn from_cutoff(cutoff: Cutoff, generation: Count) -> Self {
        Self {
            generation: Some(generation),
            stop: match cutoff {
                Cutoff::Stopped(stop) => Some(stop),
                _ => None,
            },
            ..Self::from_kind(Kind::Unknown(cutoff))
        }
    }

    /// The identity of `pattern`, which does not recur and whose fate is `fate`.
    pub(super) fn from_fate(pattern: &Pattern, fate: Fate) -> Self {
        if let Some(stop) = fate.stop() {
            return Self::from_cutoff(stop.into(), fate.generation());
        }
        let lifespan = fate.generation().checked_sub(pattern.generation());
        if let Some(lifespan) = lifespan.and_then(|it| it.to_u64())
            && fate.population() == 0
        {
            let after = lifespan.next_multiple_of(pattern.rule().background_period());
            return Self::from_kind(Kind::Vanishing { after });
        }
        let identity = Self::from_cutoff(Cutoff::Settled, fate.generation());
        let fate = Some(fate.into());
        Self { fate, ..identity }
    }

    pub(super) fn with_apgcode(self, apgcode: Apgcode) -> Self {
        let apgcode = Some(apgcode).filter(|apgcode| !apgcode.is_oversized());
        Self { apgcode, ..self }
    }

    pub(super) fn with_stop(self, stop: Stop) -> Self {
        let stop = Some(stop);
        Self { stop, ..self }
    }

    /// The kind of pattern.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether the kind is certain. Linear growth is only observed: it might end.
    pub fn is_proved(&self) -> bool {
        self.growth.is_none() && !matches!(self.kind, Kind::Unknown(_))
    }

    /// The least period of the pattern, or of the source of a gun or a puffer. For other linear growth,
    /// a period of the growth.
    pub fn period(&self) -> Option<u64> {
        self.period
    }

    /// How far right and down it moves in a period.
    pub fn displacement(&self) -> Option<(i64, i64)> {
        self.displacement
    }

    /// The speed, if it moves.
    pub fn speed(&self) -> Option<Speed> {
        let (dx, dy) = self.displacement?;
        Speed::new(dx, dy, self.period?)
    }

    /// The cells that it gains in a period, if it grows. If that varies, this is the rounded mean.
    pub fn growth(&self) -> Option<u64> {
        self.growth
    }

    /// The apgcode of a still life, an oscillator or a spaceship on the unbounded plane, if it is within
    /// [`Analyzer::MAX_CELL_GENERATIONS`](crate::Analyzer::MAX_CELL_GENERATIONS) and the limits of [`Apgcode`].
    pub fn apgcode(&self) -> Option<&Apgcode> {
        self.apgcode.as_ref()
    }

    /// The common name, if it has one.
    pub fn name(&self) -> Option<&'static str> {
        self.apgcode.as_ref()?.name()
    }

    /// If the kind is unknown: the generation at which the pattern settled, or else the one reached.
    pub fn generation(&self) -> Option<Count> {
        self.generation.clone()
    }

    /// What the pattern becomes, if it [settles](Cutoff::Settled) without recurring or vanishing.
    pub fn fate(&self) -> Option<&Fate> {
        self.fate.as_deref()
    }

    /// What interrupted the analysis, if the budget or the memory cap did.
    ///
    /// A recurrence that was already proved is kept. The apgcode is then missing, and after
    /// [`identify_with_period`](crate::Analyzer::identify_with_period) the period may not be the least.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Empty => "empty",
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::LinearGrowth => "linear growth",
            Self::Vanishing { .. } => "vanishing",
            Self::Unknown(_) => "unknown",
        })
    }
}

impl fmt::Display for Identity {
    /// Writes one line, such as `glider: spaceship, period 4, c/4 diagonal, xq4_153`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name() {
            write!(f, "{name}: ")?;
        }
        write!(f, "{}", self.kind)?;
        match (self.kind, self.period) {
            (Kind::Vanishing { after }, _) => write!(f, ", gone after {after} generations")?,
            (Kind::Unknown(cutoff), _) => write!(f, ": {cutoff}")?,
            (Kind::StillLife, _) | (_, None) => {}
            (_, Some(period)) => write!(f, ", period {period}")?,
        }
        if let Some(fate) = &self.fate {
            write!(f, "; {fate}")?;
        }
        if let Some(speed) = self.speed() {
            write!(f, ", {speed}")?;
        }
        if let Some(growth) = self.growth {
            write!(f, ", gains {growth} cells a period (observed, not proved)")?;
        }
        self.apgcode
            .iter()
            .try_for_each(|apgcode| write!(f, ", {apgcode}"))
    }
}
