//! Benchmarks of the puzzles: `cargo bench -p kvant-benches --bench puzzles`.
#![allow(missing_docs, reason = "criterion's macros make public functions")]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use kvant::clock::{self, Clock, MoveSet};
use kvant::hanoi::{Hanoi, Method, Move, Puzzle, State, Tower};
use std::hint::black_box;
use std::time::{Duration, Instant};

/// One of the 39,248 states that need 12 moves.
const HARDEST_CLOCK: &str = "0 0 0 1 11 1 9 4 9 6 5 7 5 2";

fn clock(c: &mut Criterion) {
    // A process builds the table once, so criterion cannot repeat this.
    let start = Instant::now();
    black_box(Clock.solve(&clock::State::random(0)));
    eprintln!("clock/set-up            once:   {:.1?}", start.elapsed());

    let wca = MoveSet::wca();
    let mut group = c.benchmark_group("clock");
    let mut on_random_states = |name: &str, solve: &dyn Fn(&clock::State) -> Vec<clock::Move>| {
        let mut states = (1..).map(clock::State::random);
        group.bench_function(name, |b| b.iter(|| solve(&states.next().unwrap())));
    };
    on_random_states("optimal", &|state| Clock.solve(state));
    on_random_states("14", &|state| clock::Method::Fourteen.solve(state));
    on_random_states("26", &|state| clock::Method::TwentySix.solve(state));
    on_random_states("wca", &|state| wca.solve(state).unwrap());

    let hardest: clock::State = HARDEST_CLOCK.parse().unwrap();
    group.bench_function("hardest", |b| b.iter(|| Clock.solve(black_box(&hardest))));
}

/// Times a move iterator, which must be too long for the benchmark to exhaust.
fn bench_moves(c: &mut Criterion, name: &str, mut moves: impl Iterator<Item = Move>) {
    const BATCH: usize = 1000;
    let mut group = c.benchmark_group("hanoi-moves");
    group.throughput(Throughput::Elements(BATCH as u64));
    group.bench_function(name, |b| {
        b.iter(|| assert_eq!(moves.by_ref().take(BATCH).map(black_box).count(), BATCH))
    });
}

fn hanoi_moves(c: &mut Criterion) {
    let tower = Tower::new(64).unwrap();
    bench_moves(c, "recursive", tower.recursive());
    bench_moves(c, "alternating", tower.alternating());
    bench_moves(c, "idle-peg", tower.idle_peg());

    let solution = |hanoi: Hanoi| hanoi.solve(&hanoi.start()).unwrap().into_iter();
    let hanoi = |disks, pegs| Hanoi::new(disks, pegs).unwrap();
    bench_moves(c, "solution", solution(hanoi(64, 3)));
    bench_moves(c, "banned", solution(hanoi(64, 3).ban(2).unwrap()));
    bench_moves(c, "four-pegs", solution(hanoi(2000, 4)));
}

/// All the disks on peg 1, out of order.
fn shuffled(disks: u32) -> State {
    let mut peg: Vec<u32> = (1..=disks).collect();
    peg.sort_by_key(|disk| disk.wrapping_mul(0x9e37_79b9));
    vec![peg, vec![], vec![]].try_into().unwrap()
}

fn hanoi_queries(c: &mut Criterion) {
    let mut group = c.benchmark_group("hanoi");
    let (tower, half) = (Tower::new(64).unwrap(), 1u64 << 63);
    group.bench_function("move-at", |b| b.iter(|| tower.move_at(black_box(half))));
    group.bench_function("state-after", |b| {
        b.iter(|| tower.state_after(black_box(half)))
    });
    for (name, disks, method) in [
        ("search", 9, Method::Search),
        ("construct", 1000, Method::Construct),
    ] {
        let (hanoi, start) = (Hanoi::new(disks, 3).unwrap(), shuffled(disks));
        group.bench_function(format!("{name}/{disks}"), |b| {
            b.iter(|| hanoi.solve_with(&start, method).unwrap().length())
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    targets = clock, hanoi_moves, hanoi_queries
}
criterion_main!(benches);
