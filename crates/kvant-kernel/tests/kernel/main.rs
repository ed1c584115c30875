//! Tests of the kernel against rule tables.

mod loops;
mod synthesis;
