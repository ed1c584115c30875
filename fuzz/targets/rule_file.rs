//! The parsers of `@TABLE`, `@TREE`, `@COLORS` and `@NAMES`, and the table compiler.

#![no_main]

const PATTERN: &str = "x = 1, y = 1, rule = Fuzzed:T8,8\nA!\n@RULE Fuzzed\n";

/// The settings that a section starts with, so that most inputs reach its body.
const SECTION_PREFIXES: [&str; 6] = [
    "",
    "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4reflect\n",
    "@TABLE\nn_states:12\nneighborhood:Moore\nsymmetries:permute\nvar a={0,1,2}\nvar b={a,11}\n",
    "@TABLE\nn_states:4\nneighborhood:hexagonal\nsymmetries:rotate3\n",
    "@TABLE\nn_states:256\nneighborhood:oneDimensional\nsymmetries:reflect\n",
    "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=6\n1 0 1\n2 0 0\n3 1 1\n",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| for prefix in SECTION_PREFIXES {
    kvant_fuzz::check_file(&format!("{PATTERN}{prefix}"), bytes);
});
