//! A soup search in which rank 0 assigns ranges of soups on request.
//!
//! Every rank, 0 included, is a worker. On rank 0 the worker has its own thread, so that the calling
//! thread can answer requests at once.

use crate::MpiError;
use crate::collective::{decode, encode, share_failure};
use crate::error::Failure;
use kvant_analysis::{AnalysisError, SoupReport, SoupSearch};
use mpi::topology::SimpleCommunicator;
use mpi::traits::*;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

/// The number of soups in a worker's first range, and the least in any but the last.
const MIN_RANGE_SIZE: u64 = 64;

/// A range is sized to take this long, plus `RANGE_DURATION_PER_RANK` for each rank, which bounds the
/// rate of requests.
const RANGE_DURATION: Duration = Duration::from_secs(1);
const RANGE_DURATION_PER_RANK: Duration = Duration::from_millis(10);

/// The time for which rank 0 sleeps when no request is waiting. A blocking receive would occupy a core.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// A worker's message. The reply is the next range, which is empty if the worker is to end.
#[derive(Serialize, Deserialize)]
struct Request {
    /// The soups that were finished since the previous request.
    report: SoupReport,
    /// The number of soups that the worker can take, or why it cannot continue.
    range_size: Result<u64, Failure>,
}

/// Runs the soups in `numbers` that rank 0's `search` lacks, and adds them to it. Its report then equals
/// that of one process. On other ranks `search` supplies only the options, and is left unchanged.
///
/// A rank takes about a second's work at a time, on the threads of its global rayon pool, so a slow rank
/// does not delay the others. Rank 0 calls `on_progress` whenever it has added soups: a report that is
/// saved there resumes, by [`SoupSearch::merge`], on any number of ranks.
///
/// MPI must have been initialized with at least `Threading::Funneled`.
///
/// # Errors
/// If any rank's budget stops or a soup fails there, or the ranks' options differ. Rank 0's `search`
/// keeps the finished soups.
pub fn search_soups(
    communicator: &impl Communicator,
    search: &mut SoupSearch,
    numbers: Range<u64>,
    on_progress: impl FnMut(&SoupSearch),
) -> Result<(), MpiError> {
    let communicator = communicator.duplicate();
    let worker = SoupRank {
        search: search.fork(),
        rank: communicator.rank(),
        range_duration: RANGE_DURATION + RANGE_DURATION_PER_RANK * communicator.size() as u32,
    };
    let result = if communicator.rank() == 0 {
        coordinate(&communicator, search, numbers, worker, on_progress)
    } else {
        let coordinator = communicator.process_at_rank(0);
        worker.run(|request| {
            coordinator.send(&encode(&request)[..]);
            decode(&coordinator.receive_vec().0)
        });
        Ok(())
    };
    share_failure(&communicator, result)
}

struct SoupRank {
    search: SoupSearch,
    rank: i32,
    range_duration: Duration,
}

impl SoupRank {
    /// Runs the ranges that `exchange` returns, until one is empty.
    fn run(mut self, mut exchange: impl FnMut(Request) -> Range<u64>) {
        let mut range_size = Ok(MIN_RANGE_SIZE);
        loop {
            let report = self.search.take_report();
            let range = exchange(Request { report, range_size });
            if range.is_empty() {
                return;
            }
            let (size, start) = ((range.end - range.start) as f64, Instant::now());
            range_size = match self.search.run(range) {
                Ok(()) => {
                    let scale = self
                        .range_duration
                        .div_duration_f64(start.elapsed())
                        .min(16.0);
                    Ok(((size * scale) as u64).max(1))
                }
                Err(AnalysisError::SearchStopped(stop)) => Err(Failure::from_stop(self.rank, stop)),
                Err(error) => Err(Failure::new(self.rank, error)),
            };
        }
    }
}

/// The soups that are not assigned yet.
struct RangeQueue {
    /// The first range is last.
    ranges: Vec<Range<u64>>,
    rank_count: u64,
}

impl RangeQueue {
    /// Takes at most `max_size` soups, and fewer near the end so that the ranks finish together.
    fn take(&mut self, max_size: u64) -> Range<u64> {
        let remaining: u64 = self
            .ranges
            .iter()
            .map(|range| range.end - range.start)
            .sum();
        let size = (remaining / self.rank_count)
            .max(MIN_RANGE_SIZE)
            .min(max_size);
        let Some(range) = self.ranges.last_mut() else {
            return 0..0;
        };
        let start = range.start;
        range.start += size.min(range.end - start);
        let taken = start..range.start;
        self.ranges.pop_if(|range| range.start == range.end);
        taken
    }
}

/// Answers requests until every worker has been told to end.
fn coordinate(
    communicator: &SimpleCommunicator,
    search: &mut SoupSearch,
    numbers: Range<u64>,
    local_worker: SoupRank,
    mut on_progress: impl FnMut(&SoupSearch),
) -> Result<(), Failure> {
    let mut queue = RangeQueue {
        ranges: search.find_missing(numbers).into_iter().rev().collect(),
        rank_count: communicator.size() as u64,
    };
    let (request_sender, local_requests) = mpsc::channel();
    let (local_replies, reply_receiver) = mpsc::channel();
    // The thread is not scoped, so that a panic in `on_progress` unwinds without waiting for it.
    thread::spawn(move || {
        local_worker.run(|request| {
            let reply = request_sender
                .send(request)
                .ok()
                .and_then(|()| reply_receiver.recv().ok());
            reply.unwrap_or_default()
        });
    });

    let (mut result, mut worker_count, mut is_local_running) = (Ok(()), communicator.size(), true);
    while worker_count > 0 {
        let (rank, request): (_, Request) =
            match communicator.any_process().immediate_matched_probe() {
                Some(message) => (
                    message.1.source_rank(),
                    decode(&message.matched_receive_vec().0),
                ),
                None if !is_local_running => {
                    thread::sleep(POLL_INTERVAL);
                    continue;
                }
                None => match local_requests.recv_timeout(POLL_INTERVAL) {
                    Ok(request) => (0, request),
                    Err(mpsc::RecvTimeoutError::Timeout) => continue,
                    Err(mpsc::RecvTimeoutError::Disconnected) => {
                        result = result.and(Err(Failure::new(0, "the search thread panicked")));
                        (worker_count, is_local_running) = (worker_count - 1, false);
                        continue;
                    }
                },
            };
        let merged = search
            .merge(&request.report)
            .map_err(|error| Failure::new(rank, error));
        let range = match merged.and(request.range_size) {
            Ok(size) if result.is_ok() => queue.take(size),
            outcome => {
                result = result.and(outcome.map(drop));
                0..0
            }
        };
        worker_count -= i32::from(range.is_empty());
        if rank == 0 {
            is_local_running = !range.is_empty();
            local_replies
                .send(range)
                .expect("the worker waits for its reply");
        } else {
            communicator.process_at_rank(rank).send(&encode(&range)[..]);
        }
        if request.report.count() > 0 {
            on_progress(search);
        }
    }
    result
}
