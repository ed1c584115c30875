//! A run is a program and a task for it.

use crate::operations::Operation;
use crate::puzzles::PuzzleJob;
use crate::workload::{Family, LIFE, Topology, Workload};
use kvant::EngineKind;
use kvant::io::Format;
use std::fmt;
use std::num::NonZero;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Run {
    pub(crate) program: Program,
    pub(crate) task: Task,
}

/// The timed work. Its result is the final population unless stated otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Task {
    /// Steps a loaded engine this many generations.
    Step(Workload, u64),
    /// Steps the large pattern of this name by 2 to this power.
    LargeStep(&'static str, u32),
    /// Finds a lifespan, which is known to be this many generations.
    Lifespan(Workload, u64),
    /// Reads a file into the program's own representation.
    Read(Workload, Format),
    /// Reads a file, and builds an engine from it.
    Load(Workload, Format),
    /// Writes a file.
    Write(Workload, Format),
    /// Identifies built-in patterns, and returns the sum of their periods.
    Identify(&'static [&'static str]),
    /// Runs this many of [`soups`](crate::kvant_driver::soups) until stable, and returns the count.
    Soups(u64),
    /// Draws 1920x1080 pixels.
    Render(Workload, View),
    /// Makes one call that reads or writes every cell. It has no result.
    Operate(Workload, Operation),
    /// Executes as many independent three-input gates as [`crate::gate_limit::CELL_UPDATE_COUNT`] cells of Life need.
    Gates,
    /// Steps a 256² soup for 500 generations under each of this many seeded rules, each used once, and
    /// returns the sum of the populations. The time includes preparing the rules.
    ManyRules(Family, u64),
    /// Fills a square torus of this side in place and steps it, to measure its memory.
    Fill(u64),
    Puzzle(PuzzleJob),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum View {
    Whole,
    CellPerPixel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Program {
    Kvant(Setup),
    Lifelib(Lifelib),
    GolEngines(GolEngines),
    Golly(Golly),
}

/// kvant's configuration for a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Setup {
    /// `None` lets `Universe` select the engine.
    pub(crate) engine: Option<EngineKind>,
    pub(crate) threads: usize,
    pub(crate) variant: Option<Variant>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variant {
    /// One call for each generation.
    SingleSteps,
    /// No instructions newer than AVX2.
    Avx2,
    /// The portable circuits, with no compiled code.
    Portable,
    /// Half the memory that HashLife uses without a cap.
    HalfCap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Lifelib {
    Tiles,
    Leaves,
    HashLife,
    StreamLife,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum GolEngines {
    Small,
    Sync,
    Async { threads: usize },
    StreamSync,
    StreamAsync { threads: usize },
    Torus,
}

impl GolEngines {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Small => "Small",
            Self::Sync => "Sync",
            Self::Async { .. } => "Async",
            Self::StreamSync => "StreamSync",
            Self::StreamAsync { .. } => "StreamAsync",
            Self::Torus => "Torus",
        }
    }

    pub(crate) fn thread_count(self) -> usize {
        match self {
            Self::Async { threads } | Self::StreamAsync { threads } => threads,
            _ => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Golly {
    QuickLife,
    HashLife,
    Generations,
    LargerThanLife,
    RuleLoader,
    JvN,
}

impl Golly {
    /// The non-hashing algorithm for `family` if there is one, otherwise the one that supports it.
    pub(crate) fn for_family(family: Family) -> Self {
        match family {
            Family::Generations => Self::Generations,
            Family::Range => Self::LargerThanLife,
            Family::Table => Self::RuleLoader,
            Family::Constructor => Self::JvN,
            _ => Self::QuickLife,
        }
    }

    /// The argument of bgolly's `-a`.
    pub(crate) fn algorithm_name(self) -> String {
        match self {
            Self::LargerThanLife => "Larger than Life".into(),
            _ => format!("{self:?}"),
        }
    }
}

impl Setup {
    pub(crate) const UNIVERSE: Self = Self {
        engine: None,
        threads: 1,
        variant: None,
    };
    pub(crate) const GRID: Self = Self::for_engine(EngineKind::Grid);
    pub(crate) const PLANE: Self = Self::for_engine(EngineKind::Plane);
    pub(crate) const HASHLIFE: Self = Self::for_engine(EngineKind::HashLife);
    pub(crate) const STREAMLIFE: Self = Self::for_engine(EngineKind::StreamLife);

    const fn for_engine(engine: EngineKind) -> Self {
        Self {
            engine: Some(engine),
            ..Self::UNIVERSE
        }
    }

    pub(crate) fn two_threads(self) -> Self {
        Self { threads: 2, ..self }
    }

    pub(crate) fn all_cores(self) -> Self {
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self { threads, ..self }
    }

    pub(crate) fn with(self, variant: Variant) -> Self {
        Self {
            variant: Some(variant),
            ..self
        }
    }
}

impl Task {
    pub(crate) fn by(self, program: impl Into<Program>) -> Run {
        Run {
            program: program.into(),
            task: self,
        }
    }

    /// The simplest task that has the same result.
    pub(crate) fn canonical(self) -> Self {
        match self {
            Self::Lifespan(workload, generations) => Self::Step(workload, generations),
            Self::Read(workload, _)
            | Self::Load(workload, _)
            | Self::Write(workload, _)
            | Self::Render(workload, _) => Self::Read(workload, Format::Rle),
            _ => self,
        }
    }

    /// For a step task, a fast run by kvant and one by a peer, to cross-check its result.
    pub(crate) fn cross_checks(self) -> Option<[Run; 2]> {
        let Self::Step(workload, generations) = self else {
            return None;
        };
        let peer: Program = match workload.topology {
            Topology::Plane if workload.rule == LIFE => Lifelib::HashLife.into(),
            Topology::Torus(width, height)
                if workload.rule == LIFE
                    && width == height
                    && width.is_power_of_two()
                    && width >= 512 =>
            {
                if generations <= 1000 {
                    GolEngines::Torus.into()
                } else {
                    Lifelib::Leaves.into()
                }
            }
            _ => Golly::for_family(workload.rule.family).into(),
        };
        Some([self.by(Setup::UNIVERSE), self.by(peer)])
    }
}

impl Program {
    pub(crate) fn is_peer(self) -> bool {
        !matches!(self, Self::Kvant(_))
    }
}

macro_rules! impl_from_engine {
    ($($variant:ident($engine:ty)),*) => {$(
        impl From<$engine> for Program {
            fn from(engine: $engine) -> Self {
                Self::$variant(engine)
            }
        }
    )*};
}
impl_from_engine!(
    Kvant(Setup),
    Lifelib(Lifelib),
    GolEngines(GolEngines),
    Golly(Golly)
);

impl fmt::Display for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.task == Task::Gates {
            return f.write_str("bare gates");
        }
        if let Task::Operate(_, operation) = self.task {
            return f.write_str(if operation == Operation::Copy {
                "a copy"
            } else {
                "fewer cells"
            });
        }
        let (name, engine) = match self.program {
            Program::Kvant(Setup {
                variant: Some(Variant::Portable),
                ..
            }) => return f.write_str("portable circuits"),
            Program::Kvant(Setup { engine: None, .. }) => return f.write_str("Universe"),
            Program::Kvant(Setup {
                engine: Some(engine),
                ..
            }) => return write!(f, "{engine:?}"),
            Program::Lifelib(engine) => ("lifelib", format!("{engine:?}")),
            Program::GolEngines(engine) => ("gol_engines", engine.name().into()),
            Program::Golly(engine) => ("Golly", format!("{engine:?}")),
        };
        match self.task {
            Task::Step(..) | Task::LargeStep(..) => write!(f, "{name} {engine}"),
            _ => f.write_str(name),
        }
    }
}
