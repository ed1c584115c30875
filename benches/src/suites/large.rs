//! Large constructions on HashLife and StreamLife, with threads. The files come from `--large-patterns`.

use crate::run::{GolEngines, Lifelib, Run, Setup, Task};
use crate::table::{Metric, Row, Table};

/// The prefix of these tables' ids.
pub(crate) const SUITE: &str = "large";

const METAGLIDER: Task = Task::LargeStep("0e0p-metaglider", 8);
const DEMONOID: Task = Task::LargeStep("0hd-demonoid-p438852", 17);
const LONG_DEMONOID: Task = Task::LargeStep("0hd-demonoid-p438852", 20);
const CATERPILLAR: Task = Task::LargeStep("caterpillar", 8);
/// It has too few independent nodes at a time for threads to help much.
const PI_CALCULATOR: Task = Task::LargeStep("pi", 33);

const HASHLIFE_TASKS: [Task; 7] = [
    METAGLIDER,
    DEMONOID,
    CATERPILLAR,
    Task::LargeStep("caterloopillar-c17", 100),
    Task::LargeStep("gemini", 16),
    Task::LargeStep("waterbear", 10),
    PI_CALCULATOR,
];

fn create_row(
    task: Task,
    setup: Setup,
    baselines: impl IntoIterator<Item = Run>,
    target: f64,
) -> Row {
    let Task::LargeStep(name, log2) = task else {
        unreachable!("{task:?} is not a large step");
    };
    Row::new(format!("{name}, 2^{log2}"), task.by(setup), baselines).target(target)
}

pub(super) fn tables() -> Vec<Table> {
    let (hashlife, streamlife) = (Setup::HASHLIFE, Setup::STREAMLIFE);
    let all_cores = hashlife.all_cores();
    let one_thread = HASHLIFE_TASKS.map(|task| {
        create_row(
            task,
            hashlife,
            [task.by(GolEngines::Sync), task.by(Lifelib::HashLife)],
            2.0,
        )
    });
    let two_threads = HASHLIFE_TASKS.map(|task| {
        let baselines =
            [GolEngines::Async { threads: 2 }, GolEngines::Sync].map(|engine| task.by(engine));
        create_row(task, hashlife.two_threads(), baselines, 2.0)
    });
    let scaling = HASHLIFE_TASKS.map(|task| {
        let target = if task == PI_CALCULATOR { 0.95 } else { 1.7 };
        create_row(task, hashlife.two_threads(), [task.by(hashlife)], target)
    });
    // The target is 10 on 16 cores.
    let core_target = all_cores.threads as f64 * 10.0 / 16.0;
    let cores = [METAGLIDER, DEMONOID, CATERPILLAR]
        .map(|task| create_row(task, all_cores, [task.by(hashlife)], core_target));
    let compare_streamlife = |setup: Setup| {
        [DEMONOID, LONG_DEMONOID].map(|task| {
            let threaded = GolEngines::StreamAsync {
                threads: setup.threads,
            };
            let baselines = [
                task.by(Lifelib::StreamLife),
                task.by(GolEngines::StreamSync),
                task.by(threaded),
            ];
            create_row(task, setup, baselines, 2.0)
        })
    };
    let selection = [create_row(
        LONG_DEMONOID,
        Setup::UNIVERSE,
        [LONG_DEMONOID.by(streamlife)],
        0.67,
    )];
    vec![
        Table::new("large-one", Metric::Time, one_thread),
        Table::new("large-two", Metric::Time, two_threads),
        Table::new("large-scaling", Metric::Time, scaling),
        Table::new("large-cores", Metric::Time, cores),
        Table::new(
            "large-streamlife-one",
            Metric::Time,
            compare_streamlife(streamlife),
        ),
        Table::new(
            "large-streamlife-two",
            Metric::Time,
            compare_streamlife(streamlife.two_threads()),
        ),
        Table::new("large-universe", Metric::Time, selection),
    ]
}
