//! Threads that share one queue of jobs.

use std::sync::{Mutex, PoisonError};

/// Calls `run` on each job, in order of `jobs`, on this thread with the tool `own` and on one more
/// thread for each of `others`. Gives what the calls returned, in no fixed order.
pub(crate) fn run_jobs<Tool: Send, Job, Done: Send>(
    own: Tool,
    others: impl Iterator<Item = Tool>,
    jobs: impl Iterator<Item = Job> + Send,
    run: impl Fn(&mut Tool, Job) -> Done + Sync,
) -> Vec<Done> {
    let (queue, done) = (Mutex::new(jobs), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let work = &|mut tool: Tool| {
        let results: Vec<_> = std::iter::from_fn(next).map(|job| run(&mut tool, job)).collect();
        done.lock().unwrap_or_else(PoisonError::into_inner).extend(results);
    };
    std::thread::scope(|scope| {
        for tool in others {
            // A thread that cannot start leaves its jobs to the others.
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || work(tool));
        }
        work(own);
    });
    done.into_inner().unwrap_or_else(PoisonError::into_inner)
}
