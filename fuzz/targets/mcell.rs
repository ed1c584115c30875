//! The MCell reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| kvant_fuzz::check_file("#MCell\n", bytes));
