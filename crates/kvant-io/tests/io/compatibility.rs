//! Files that version 0.1.0 saved still open with the same content.

use crate::writing::apply_omissions;
use crate::{parse_pattern, read_fixture, without_anchor};
use kvant_core::Pattern;
use kvant_io::{Format, Loaded};

fn read_saved_file(name: &str) -> Loaded {
    read_fixture("saved-by-0.1.0", name).unwrap_or_else(|error| panic!("{error}"))
}

const EXTENSIONS: [(&str, Format); 5] = [
    ("rle", Format::Rle),
    ("mc", Format::Macrocell),
    ("cells", Format::Plaintext),
    ("lif", Format::Life105),
    ("life106", Format::Life106),
];

#[test]
fn every_format_opens_plain_and_gzipped() {
    let expected = parse_pattern(
        "#CXRLE Pos=-70,5 Gen=12\n#N Two gliders\n#O Somebody\n#C A comment.\n\
         3o$2bo$bo70$100b3o$102bo$101bo!",
    );
    for (extension, format) in EXTENSIONS {
        for suffix in ["", ".gz"] {
            let loaded = read_saved_file(&format!("gliders.{extension}{suffix}"));
            assert_eq!((loaded.format, loaded.gzipped), (format, suffix == ".gz"));
            assert_eq!(
                without_anchor(loaded.pattern),
                apply_omissions(&expected, format)
            );
        }
    }
    let glider = read_saved_file("glider.apg").pattern;
    assert!(glider.same_up_to_symmetry(&parse_pattern("3o$2bo$bo!")));
}

#[test]
fn empty_patterns_open() {
    for (extension, format) in EXTENSIONS {
        let loaded = read_saved_file(&format!("empty.{extension}"));
        assert_eq!(loaded.format, format);
        assert!(loaded.pattern.is_empty() && loaded.pattern.notes().name.is_some());
    }
    assert_eq!(read_saved_file("empty.apg").pattern, Pattern::new());
}

#[test]
fn rules_and_states_are_unchanged() {
    let expected = parse_pattern("#CXRLE Pos=-2,-1 Gen=3\n#r 345/2/30:T20,10\nABC$pApE!");
    assert_eq!(read_saved_file("generations.rle").pattern, expected);
    assert_eq!(read_saved_file("generations.mc").pattern, expected);
    let high_life = parse_pattern("#CXRLE Pos=0,0\n#r B36/S23\n3o!");
    assert_eq!(read_saved_file("highlife.lif").pattern, high_life);
}
