//! A folder of compiled files. It can only save time: whatever is wrong with an entry or with the
//! folder, the text is compiled as if there were no cache.

use std::ffi::CStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use supergen::Instruction;
use superrb_bytecode::{HEAP_FLOATS, Insn, Unit};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128};

use crate::{Options, Program, SyntaxError, compile};

#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    /// All of this build that decides what a text compiles to. The set of superinstructions does not.
    build: String,
}

impl Cache {
    /// The folder is made when the first entry is written.
    pub fn new(folder: PathBuf) -> Self {
        // SAFETY: the version is a static C string.
        let prism = unsafe { CStr::from_ptr(ruby_prism_sys::pm_version()) };
        let compiler = (env!("CARGO_PKG_VERSION"), env!("COMPILER_FINGERPRINT"));
        Self { folder, build: format!("{:?}", (compiler, prism, Insn::FINGERPRINT, HEAP_FLOATS)) }
    }

    /// As [`compile`], for a whole file.
    pub fn compile(&self, source: &[u8], options: &Options) -> Result<Program, SyntaxError> {
        let settings = Options { stack_room: 0, ..options.clone() };
        // The text is in the key and not in the name, so an edited file replaces its entry.
        let name = xxh3_128(format!("{} {settings:?}", self.build).as_bytes());
        let (path, key) =
            (self.folder.join(format!("{name:032x}.rbc")), xxh3_64_with_seed(source, name as u64));
        let entry = std::fs::read(&path).ok().and_then(|bytes| Unit::from_binary(&bytes, key).ok());
        if let Some((unit, (data_offset, warnings))) = entry {
            return Ok(Program { unit, data_offset, warnings });
        }
        let program = compile(source, options)?;
        _ = self.write(&path, &program.unit.to_binary(key, (program.data_offset, &program.warnings)));
        Ok(program)
    }

    /// Another process sees the old entry or the new one. After a crash, the checksum tells.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    }
}
