//! `--mpi`: running a command on every rank of an MPI job. Rank 0 prints the result and any error, and its
//! exit status is the job's.

use crate::exit_status::usage_error;
use anyhow::Result;

#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct MpiArgs {
    /// Divide the work among the ranks that mpirun or srun started. --threads and --memory are for each
    #[arg(long)]
    pub(crate) mpi: bool,
}

impl MpiArgs {
    /// Rejects `--mpi` in a build without it.
    pub(crate) fn check_support(self) -> Result<()> {
        match self.mpi && cfg!(not(feature = "mpi")) {
            true => Err(usage_error(
                "--mpi needs a build with MPI: install Open MPI and libclang, then run \
                 `cargo install --path crates/kvant-cli --features mpi`",
            )),
            false => Ok(()),
        }
    }
}

#[cfg(feature = "mpi")]
pub(crate) use job::{MpiJob, convert_error};

#[cfg(feature = "mpi")]
mod job {
    use crate::exit_status::{ExitStatus, format_error_chain};
    use crate::output::Output;
    use crate::shutdown;
    use anyhow::{Context, Result, ensure};
    use kvant::mpi::rsmpi::topology::SimpleCommunicator;
    use kvant::mpi::rsmpi::traits::Communicator;
    use kvant::mpi::rsmpi::{Threading, initialize_with_threading};
    use kvant::mpi::{MpiError, share_result};
    use std::io::Write;

    pub(crate) struct MpiJob {
        pub(crate) world: SimpleCommunicator,
    }

    impl MpiJob {
        /// Runs `body` on this rank. Until its last collective call, it must pass any error that may be
        /// this rank's alone through [`share`](Self::share).
        pub(crate) fn run(
            out: &mut Output,
            body: impl FnOnce(&Self, &mut Output) -> Result<ExitStatus>,
        ) -> Result<ExitStatus> {
            let (universe, threading) = initialize_with_threading(Threading::Funneled)
                .context("MPI is already initialized")?;
            ensure!(
                threading >= Threading::Funneled,
                "this MPI library does not allow threads"
            );
            // Unwinding would wait for the other ranks, whereas the launcher ends them after an abort.
            let print_panic = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                print_panic(panic);
                std::process::abort();
            }));

            let job = Self {
                world: universe.world(),
            };
            // The launcher kills rank 0 if another exits early, which could be during its save.
            let deferral = (!job.is_root()).then(shutdown::defer_exit);
            let result = body(&job, out);
            let flushed = out.flush();
            drop(universe);
            match deferral {
                None => result.and_then(|status| Ok(flushed.map(|()| status)?)),
                Some(_) => Ok(ExitStatus::Success),
            }
        }

        pub(crate) fn is_root(&self) -> bool {
            self.world.rank() == 0
        }

        /// Fails on all ranks if `result` is an error on any.
        pub(crate) fn share<T>(&self, result: Result<T>) -> Result<T> {
            let message = result.as_ref().map(drop).map_err(format_error_chain);
            let shared = share_result(&self.world, message);
            // A rank's own error keeps its type, which selects the exit status.
            let value = result?;
            shared.map(|()| value).map_err(convert_error)
        }
    }

    /// An error in which [`find_stop`](crate::exit_status::find_stop) finds a stop.
    pub(crate) fn convert_error(error: MpiError) -> anyhow::Error {
        match error {
            MpiError::Stopped(stop) => stop.into(),
            error => error.into(),
        }
    }
}
