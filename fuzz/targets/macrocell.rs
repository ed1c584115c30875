//! The macrocell reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| kvant_fuzz::check_file("[M2]\n", bytes));
