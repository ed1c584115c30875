//! The apgcode reader.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| for prefix in ["xq4_", "xs"] {
    kvant_fuzz::check_file(prefix, bytes);
});
