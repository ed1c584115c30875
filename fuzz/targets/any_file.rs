//! Gzip, text encodings and format detection.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| kvant_fuzz::check_file("", bytes));
