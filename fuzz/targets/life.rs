//! The Life 1.05 and 1.06 readers.

#![no_main]

libfuzzer_sys::fuzz_target!(
    |bytes: &[u8]| for signature in ["#Life 1.05\n", "#Life 1.06\n"] {
        kvant_fuzz::check_file(signature, bytes);
    }
);
