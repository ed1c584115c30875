//! HashLife steps of 2^n generations.

use crate::run::{GolEngines, Golly, Lifelib, Run, Setup, Task, Variant};
use crate::table::{Metric, Row, Table};
use crate::workload::{Cells, Workload};

/// One step of 2^`log2` generations.
#[derive(Clone, Copy, Debug)]
pub(super) struct LongStep {
    cells: Cells,
    pub(super) log2: u32,
}

const fn golly(file: &'static str, log2: u32) -> LongStep {
    LongStep {
        cells: Cells::Golly(file),
        log2,
    }
}

pub(super) const LONG_STEPS: [LongStep; 12] = [
    LongStep {
        cells: Cells::Soup(1024, 1024),
        log2: 20,
    },
    golly("HashLife/unlimited-novelty.mc", 16),
    golly("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 24),
    golly("HashLife/hashlife-oddity2.mc", 15),
    golly("HashLife/puzzle.mc", 16),
    golly("HashLife/metapixel-galaxy.mc.gz", 22),
    golly("HashLife/demonoid-c512-hashlife-friendly.mc.gz", 16),
    golly("HashLife/gotts-dots.mc", 32),
    golly("HashLife/metacatacryst.mc", 28),
    golly("HashLife/linear-propagator-p237228340.mc.gz", 22),
    golly("HashLife/jagged2.mc", 18),
    golly("HashLife/logarithmic-width.mc", 24),
];

/// More patterns from the same directory, to show that the speed is not specific to [`LONG_STEPS`].
const OTHER_LONG_STEPS: [LongStep; 10] = [
    golly("HashLife/broken-lines.mc", 20),
    golly("HashLife/catacryst.mc", 16),
    golly("HashLife/hexadecimal.mc.gz", 16),
    golly("HashLife/loafer-gun-p8388608-linear.mc.gz", 16),
    golly("HashLife/metapixel-p216-gun.mc.gz", 16),
    golly("HashLife/mosquito5.mc", 14),
    golly("HashLife/nick-gotts-1.mc", 16),
    golly("HashLife/ruler.mc", 32),
    golly("HashLife/totalperiodic.mc", 18),
    golly("HashLife/wedge-grow.mc", 20),
];

impl LongStep {
    pub(super) fn name(self) -> String {
        let cells = match self.cells {
            Cells::SparseSoup(side, _) => format!("{side}x{side} sparse soup"),
            Cells::Soup(width, height) => {
                format!("{width}x{height} soup")
            }
            Cells::Named(path) | Cells::Golly(path) => {
                let file = path.rsplit_once('/').map_or(path, |(_, file)| file);
                file.split_once('.')
                    .map_or(file, |(stem, _)| stem)
                    .to_owned()
            }
        };
        format!("{cells}, 2^{}", self.log2)
    }

    pub(super) fn task(self) -> Task {
        Task::Step(Workload::plane(self.cells), 1 << self.log2)
    }

    fn row(self, setup: Setup, baselines: impl IntoIterator<Item = Run>) -> Row {
        Row::new(self.name(), self.task().by(setup), baselines)
    }

    fn against_peers(self, setup: Setup) -> Row {
        let task = self.task();
        // A soup overflows the fixed table of `Sync`, and a larger one would slow it on every row.
        let sync = matches!(self.cells, Cells::Golly(_)).then(|| task.by(GolEngines::Sync));
        let baselines = [
            task.by(Lifelib::HashLife),
            task.by(GolEngines::Small),
            task.by(Golly::HashLife),
        ];
        self.row(setup, baselines.into_iter().chain(sync))
    }
}

pub(super) fn tables() -> Vec<Table> {
    let one_thread = Setup::HASHLIFE;
    let against_peers = |step: LongStep| step.against_peers(one_thread).target(2.0);
    let against_itself = |setup, target| {
        LONG_STEPS.map(|step| step.row(setup, [step.task().by(one_thread)]).target(target))
    };
    let two_threads = LONG_STEPS.map(|step| step.against_peers(one_thread.two_threads()));
    let memory = LONG_STEPS.map(|step| {
        step.row(one_thread, [step.task().by(Lifelib::HashLife)])
            .target(1.0)
    });
    vec![
        Table::new("hashlife-one", Metric::Time, LONG_STEPS.map(against_peers))
            .with_mean(Some(2.5)),
        Table::new(
            "hashlife-others",
            Metric::Time,
            OTHER_LONG_STEPS.map(against_peers),
        )
        .with_mean(None),
        Table::new("hashlife-two", Metric::Time, two_threads).with_mean(Some(3.5)),
        Table::new(
            "hashlife-scaling",
            Metric::Time,
            against_itself(one_thread.two_threads(), 0.95),
        ),
        Table::new("hashlife-memory", Metric::PeakMemory, memory),
        Table::new(
            "hashlife-cap",
            Metric::Time,
            against_itself(one_thread.with(Variant::HalfCap), 1.0 / 3.0),
        ),
    ]
}
