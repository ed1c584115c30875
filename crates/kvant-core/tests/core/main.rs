//! The shared types, tested through their public interface.

mod budget;
mod cycle;
mod families;
mod numbers;
mod patterns;
mod rules;
mod topologies;
