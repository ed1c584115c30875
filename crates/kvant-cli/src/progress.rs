//! The progress bar, which shows on long runs when standard error is a terminal.

use crate::output::format_grouped;
use indicatif::{ProgressBar, ProgressStyle};
use kvant::{Budget, Count, Engine, Pattern};
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A run that ends sooner than this shows no bar.
const SHOW_DELAY: Duration = Duration::from_millis(500);
const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const BAR_STEP_COUNT: u32 = 1000;

/// A bar that is cleared when it is dropped. Drop it before printing the result.
#[derive(Debug)]
pub(crate) struct Progress {
    draw_thread: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// Shows an engine's progress through the next `generations`.
    pub(crate) fn for_run(budget: &mut Budget, engine: &impl Engine, generations: &Count) -> Self {
        let start = engine.generation();
        let goal = &start + generations;
        Self::start(budget, "generation", start, Some(goal))
    }

    /// Shows the generation reached by an analysis, whose end is not known.
    pub(crate) fn for_analysis(budget: &mut Budget, pattern: &Pattern) -> Self {
        Self::start(budget, "generation", pattern.generation().clone(), None)
    }

    /// Shows what `budget` reports, such as "generation 1103", as a fraction of `start..goal`.
    /// Without a goal there is a spinner in place of the bar.
    pub(crate) fn start(
        budget: &mut Budget,
        unit: &'static str,
        start: Count,
        goal: Option<Count>,
    ) -> Self {
        if !io::stderr().is_terminal() {
            return Self { draw_thread: None };
        }
        let reached = Arc::new(Mutex::new(start.clone()));
        let reported = Arc::clone(&reached);
        *budget = budget.clone().with_progress(move |count| {
            if let Ok(mut reached) = reported.try_lock() {
                reached.clone_from(count);
            }
        });

        let (stop_sender, stop_receiver) = mpsc::channel();
        let start_time = Instant::now();
        let draw_loop = move || {
            let is_running_after =
                |wait| stop_receiver.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !is_running_after(SHOW_DELAY) {
                return;
            }
            let bar = create_bar(goal.is_some()).with_elapsed(start_time.elapsed());
            while is_running_after(REDRAW_INTERVAL) {
                let reached = (reached.lock().unwrap_or_else(PoisonError::into_inner)).clone();
                if let Some(goal) = &goal {
                    bar.set_position(compute_bar_position(&start, &reached, goal));
                }
                bar.set_message(format!("{unit} {}", format_grouped(reached)));
                bar.tick();
            }
            bar.finish_and_clear();
        };
        let draw_thread = thread::Builder::new().spawn(draw_loop).ok();
        Self {
            draw_thread: draw_thread.map(|thread| (stop_sender, thread)),
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop_sender, thread)) = self.draw_thread.take() {
            drop(stop_sender);
            let _ = thread.join();
        }
    }
}

fn create_bar(has_goal: bool) -> ProgressBar {
    let template = match has_goal {
        true => "{elapsed_precise} {bar:24} {percent:>3}% {wide_msg}",
        false => "{elapsed_precise} {spinner} {wide_msg}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    ProgressBar::new(BAR_STEP_COUNT.into()).with_style(style)
}

/// Exact arithmetic, since generations can exceed the range of `f64`.
fn compute_bar_position(start: &Count, reached: &Count, goal: &Count) -> u64 {
    let [done, total] = [reached, goal].map(|count| count.checked_sub(start).unwrap_or_default());
    let steps = done.as_big() * BAR_STEP_COUNT / total.max(1.into()).as_big();
    u64::try_from(steps).unwrap_or(BAR_STEP_COUNT.into())
}
