//! Files are replaced whole or not at all.

use crate::{assert_error_contains, build_r_pentomino, parse_pattern};
use kvant_io::AtomicFile;
use std::fs;
use std::io::Write;

#[test]
fn the_old_file_is_whole_until_the_commit() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.rle");
    fs::write(&path, "old").unwrap();
    let [mut dropped, mut kept] = [(); 2].map(|()| AtomicFile::create(&path).unwrap());
    dropped.write_all(&[0; 100_000]).unwrap();
    kept.write_all(b"new").unwrap();
    kept.flush().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");
    kept.commit().unwrap();
    drop(dropped);
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(directory.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_rejected_pattern_leaves_the_directory_unchanged() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.cells");
    fs::write(&path, "old").unwrap();
    assert_error_contains(
        kvant_io::write(&path, &parse_pattern("#r B2/S\no!")),
        "a.cells: plaintext cannot",
    );
    assert_error_contains(
        kvant_io::write(directory.path().join("absent/a.rle"), &build_r_pentomino()),
        "a.rle: ",
    );
    assert!(AtomicFile::create(directory.path()).is_err());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(directory.path().read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_permissions_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = tempfile::tempdir().unwrap();
    let [link, target, cycle] =
        ["link.rle", "target.rle", "cycle.rle"].map(|name| directory.path().join(name));
    symlink("target.rle", &link).unwrap();
    kvant_io::write(&link, &parse_pattern("o!")).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    kvant_io::write(&link, &build_r_pentomino()).unwrap();
    assert!(link.is_symlink());
    assert_eq!(kvant_io::read(&target).unwrap(), build_r_pentomino());
    assert_eq!(
        target.metadata().unwrap().permissions().mode() & 0o777,
        0o640
    );

    symlink("cycle.rle", &cycle).unwrap();
    assert!(AtomicFile::create(&cycle).is_err());
}

#[cfg(target_os = "linux")]
#[test]
fn descriptors_and_pipes_are_written_in_place() {
    use std::os::fd::AsRawFd;
    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(b"#C Earlier\n").unwrap();
    kvant_io::write(format!("/dev/fd/{}", log.as_raw_fd()), &build_r_pentomino()).unwrap();
    let both = kvant_io::read(log.path()).unwrap();
    assert!(both.same_cells(&build_r_pentomino()) && both.notes().comments[0] == "Earlier");

    let (pipe_reader, pipe_writer) = std::io::pipe().unwrap();
    let name = format!(
        "/proc/{}/fd/{}",
        std::process::id(),
        pipe_writer.as_raw_fd()
    );
    kvant_io::write(name, &build_r_pentomino()).unwrap();
    drop(pipe_writer);
    assert_eq!(
        kvant_io::read_from(pipe_reader).unwrap(),
        build_r_pentomino()
    );
}
