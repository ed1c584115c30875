use kvant_core::{Budget, Engine, Pattern, Reference, Stop};
use std::time::{Duration, Instant};

#[test]
fn a_timeout_restarts_with_each_call_unless_the_budget_was_started() {
    let timeout = Duration::from_millis(200);
    let reusable = Budget::new().with_timeout(timeout);
    let started = reusable.start();
    std::thread::sleep(timeout);
    assert_eq!(reusable.check(), Err(Stop::Deadline));

    let mut engine = Reference::new(&Pattern::new()).unwrap();
    assert_eq!(
        engine.advance(&1.into(), &started),
        Err(Stop::Deadline.at(0))
    );
    // A loaded machine may suspend the thread for longer than `timeout` during one attempt.
    assert!((0..50).any(|_| engine.advance(&1.into(), &reusable).is_ok()));
}

#[test]
fn a_deadline_is_not_extended_by_a_timeout() {
    let budget = Budget::new().with_deadline(Instant::now());
    for timeout in [Duration::from_secs(3600), Duration::MAX] {
        assert_eq!(
            budget.clone().with_timeout(timeout).start().check(),
            Err(Stop::Deadline)
        );
    }
}
