//! The rule parser: a rule's canonical form parses to the same rule, alone and in a file.

#![no_main]

use kvant_core::{Pattern, Rule};
use kvant_io::Format;

libfuzzer_sys::fuzz_target!(|text: &str| match text.parse::<Rule>() {
    Ok(rule) => {
        assert_eq!(rule.to_string().parse().as_ref(), Ok(&rule));
        kvant_fuzz::check_round_trip(&Pattern::new().with_rule(rule), Format::Rle);
    }
    Err(error) => assert!(!error.to_string().contains(char::is_control), "{error}"),
});
