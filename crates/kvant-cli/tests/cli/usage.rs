//! Help, completions and usage errors.

use crate::{kvant, read_stderr, read_stdout};

#[test]
fn a_mistyped_command_is_a_usage_error() {
    assert!(read_stderr(&mut kvant("completoins"), 2).contains("completions"));
}

#[test]
fn completions_name_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(read_stdout(kvant("completions").arg(shell)).contains("completions"));
    }
}

#[test]
fn every_command_has_examples_in_its_help() {
    let help = read_stdout(&mut kvant("--help"));
    let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    let names: Vec<_> = names
        .filter(|&name| !["", "help"].contains(&name))
        .collect();
    assert!(names.contains(&"completions"), "{help}");
    for name in names {
        let help = read_stdout(kvant(name).arg("--help"));
        assert!(help.contains("Examples:"), "{help}");
    }
}
