//! Fetches the peers into `target/peers` and builds their drivers.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const LIFELIB: &str = "python-lifelib==2.5.6";

/// The directory that holds the peers.
#[derive(Debug)]
pub(crate) struct Peers(PathBuf);

/// Resolves `path` against the repository root.
pub(crate) fn repository_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// Runs a command, and returns its standard output.
pub(crate) fn capture_stdout(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot start {command:?}"))?;
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    ensure!(
        output.status.success(),
        "{command:?} exited with {}:\n{stdout}{stderr}",
        output.status
    );
    Ok(stdout.into_owned())
}

impl Peers {
    pub(crate) fn new() -> Self {
        Self(repository_path("target/peers"))
    }

    pub(crate) fn directory(&self) -> &Path {
        &self.0
    }

    pub(crate) fn golly(&self) -> Command {
        Command::new(self.0.join("golly/usr/bin/bgolly"))
    }

    /// The directory of Golly's rule files, with the final slash that bgolly requires.
    pub(crate) fn golly_rules(&self) -> PathBuf {
        self.0.join("golly/usr/share/golly/Rules/")
    }

    pub(crate) fn golly_pattern(&self, file: &str) -> PathBuf {
        self.0.join("golly/usr/share/golly/Patterns").join(file)
    }

    pub(crate) fn lifelib(&self) -> Command {
        Command::new(self.0.join("lifelib/driver"))
    }

    pub(crate) fn gol_engines(&self) -> Command {
        Command::new(self.0.join("gol_engines/release/gol-engines-driver"))
    }

    /// Installs what is missing or out of date. lifelib is compiled for the given rules.
    pub(crate) fn install(&self, lifelib_rules: &[&str]) -> Result<()> {
        self.ensure_installed("golly", "Debian's package", install_golly)?;
        let fingerprint = format!(
            "{LIFELIB} {lifelib_rules:?}\n{}",
            include_str!("../drivers/lifelib.cpp")
        );
        self.ensure_installed("lifelib", &fingerprint, |directory| {
            install_lifelib(directory, lifelib_rules)
        })?;
        eprintln!("Building the gol_engines driver");
        capture_stdout(
            Command::new(env!("CARGO"))
                .args(["build", "--release", "--target-dir"])
                .arg(self.0.join("gol_engines"))
                .current_dir(repository_path("benches/drivers/gol_engines"))
                .env("RUSTFLAGS", "-C target-cpu=native"),
        )?;
        Ok(())
    }

    /// Calls `install` on an empty directory, unless it has completed there with the same `fingerprint`.
    fn ensure_installed(
        &self,
        name: &str,
        fingerprint: &str,
        install: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<()> {
        let directory = self.0.join(name);
        let stamp = directory.join("recipe");
        if fs::read_to_string(&stamp).is_ok_and(|stored| stored == fingerprint) {
            return Ok(());
        }
        eprintln!("Installing {name} in {}", directory.display());
        if directory.exists() {
            fs::remove_dir_all(&directory)?;
        }
        fs::create_dir_all(&directory)?;
        install(&directory).with_context(|| format!("cannot install {name}"))?;
        Ok(fs::write(stamp, fingerprint)?)
    }
}

fn install_golly(directory: &Path) -> Result<()> {
    capture_stdout(
        Command::new("apt-get")
            .args(["download", "golly"])
            .current_dir(directory),
    )?;
    let package = fs::read_dir(directory)?
        .next()
        .context("`apt-get download golly` produced no file")??;
    capture_stdout(
        Command::new("dpkg-deb")
            .arg("--extract")
            .arg(package.path())
            .arg(directory),
    )?;
    Ok(())
}

fn install_lifelib(directory: &Path, rules: &[&str]) -> Result<()> {
    let run = |program: &str, args: &[&str]| {
        capture_stdout(Command::new(program).args(args).current_dir(directory))
    };
    run(
        "python3",
        &[
            "-m",
            "pip",
            "install",
            "--no-deps",
            "--target",
            ".",
            LIFELIB,
        ],
    )?;
    // lifelib writes the assembly for each rule into its own headers.
    let generate = "import sys, lifelib.autocompile as a; a.set_rules(*sys.argv[1:])";
    run("python3", &[&["-c", generate], rules].concat())?;
    capture_stdout(
        Command::new("g++")
            .args([
                "-std=c++17",
                "-O3",
                "-march=native",
                "-w",
                "-I.",
                "-o",
                "driver",
            ])
            .arg(repository_path("benches/drivers/lifelib.cpp"))
            .current_dir(directory),
    )?;
    Ok(())
}
