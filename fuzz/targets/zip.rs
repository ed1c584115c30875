//! The zip reader, on an archive of arbitrary entries in which one byte is then changed.

#![no_main]

use std::io::{Cursor, Write};
use zip::{ZipWriter, write::SimpleFileOptions};

const EXTENSIONS: [&str; 6] = [".rle", ".mc", ".mcl", ".rule", ".table", ""];

/// The stem of its name, the index of its extension, and its content.
type Entry<'a> = (&'a str, u8, &'a [u8]);

libfuzzer_sys::fuzz_target!(|input: (u16, u8, Vec<Entry>)| {
    let (offset, flipped_bits, entries) = input;
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (stem, extension, content) in entries {
        let name = format!(
            "{stem}{}",
            EXTENSIONS[usize::from(extension) % EXTENSIONS.len()]
        );
        // The writer rejects a repeated name.
        if archive
            .start_file(name, SimpleFileOptions::default())
            .is_ok()
        {
            archive.write_all(content).unwrap();
        }
    }
    let mut bytes = archive.finish().unwrap().into_inner();
    if let Some(byte) = bytes.get_mut(usize::from(offset)) {
        *byte ^= flipped_bits;
    }
    kvant_fuzz::check_file("", &bytes);
});
