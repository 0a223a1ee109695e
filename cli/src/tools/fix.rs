//! `darwinjit check --fix`: writes the sure fixes into a bot file, and leaves every other byte as it was.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use darwinjit_compiler::unstable::tools::{Lint, apply_sure_fixes};
use darwinjit_lab::unstable::replace;
use darwinjit_world::unstable::read_bot;

use super::counted;
use crate::failure::{Failure, Outcome};
use crate::terminal;

pub fn fix_file(path: &Path, allowed: &[Lint]) -> Outcome {
    // The check that follows reports a file that cannot be read.
    let (Ok(text), Ok(old)) = (read_bot(path), fs::read(path)) else { return Ok(()) };
    let ((fixed, count), shown) = (apply_sure_fixes(&text, allowed), path.display());
    if count == 0 {
        return Ok(());
    }
    let Some(new) = saved_like(&old, &text, &fixed) else {
        terminal::tell(
            "warning",
            &format!("{shown} is not fixed, as some of its bytes would be lost: save it as UTF-8 first"),
        );
        return Ok(());
    };
    let cannot = |error: io::Error| Failure::Other(format!("cannot fix {shown}: {error}"));
    let backup = back_up(path, &old).map_err(cannot)?;
    replace(&path.canonicalize().map_err(cannot)?, |file| file.write_all(&new))?;
    let fixes = counted(count, "mistake");
    terminal::tell("fixed", &format!("{fixes} in {shown}; the old text is in {}", backup.display()));
    Ok(())
}

/// The bytes of `fixed`, in the encoding in which `old` holds `text`.
fn saved_like(old: &[u8], text: &str, fixed: &str) -> Option<Vec<u8>> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        Some([0xfeff].into_iter().chain(fixed.encode_utf16()).flat_map(bytes).collect())
    };
    match old {
        [0xff, 0xfe, ..] => return utf16(u16::to_le_bytes),
        [0xfe, 0xff, ..] => return utf16(u16::to_be_bytes),
        _ => {}
    }
    // A remark in one of Windows' code pages is no UTF-8. Fixes add and remove no lines, so such a line is copied.
    let is_end = |byte: &u8| matches!(byte, b'\r' | b'\n');
    let [old_lines, lines, fixed_lines] =
        [old, text.as_bytes(), fixed.as_bytes()].map(|bytes| Vec::from_iter(bytes.split_inclusive(is_end)));
    if lines.len() != fixed_lines.len() || lines.len() != old_lines.len() {
        return old.strip_suffix(text.as_bytes()).map(|mark| [mark, fixed.as_bytes()].concat());
    }
    let mut new = Vec::new();
    for ((old, line), fixed) in old_lines.into_iter().zip(lines).zip(fixed_lines) {
        let [(old_code, remark), (code, _), (fixed_code, _)] = [old, line, fixed]
            .map(|line| line.split_at(line.iter().position(|&byte| byte == b'\'').unwrap_or(line.len())));
        let byte_order_mark = if line == fixed { &[] } else { old_code.strip_suffix(code)? };
        new.extend([byte_order_mark, if line == fixed { old_code } else { fixed_code }, remark].concat());
    }
    Some(new)
}

/// Writes the bytes to the first of `NAME.bak`, `NAME.2.bak` and so on that does not exist.
fn back_up(path: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        let backup =
            path.with_added_extension(if number == 1 { "bak".to_owned() } else { format!("{number}.bak") });
        match File::create_new(&backup) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            file => {
                return file
                    .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()))
                    .map(|()| backup);
            }
        }
    }
}
