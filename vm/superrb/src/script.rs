//! Reading the main program: from `-e`, a file or standard input.

use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use superrb_compiler::{CommandLineFlag, Options};

use crate::arguments::Settings;

pub struct Script {
    pub source: Vec<u8>,
    pub path: Option<PathBuf>,
    /// What `$0` and `__FILE__` say.
    pub name: String,
}

impl Script {
    /// Reads the program, taking its name off the operands and adding the options on its `#!` line.
    pub fn read(settings: &mut Settings) -> Result<Self> {
        if !settings.expressions.is_empty() {
            let source = settings
                .expressions
                .iter()
                .flat_map(|line| [line.as_bytes(), b"\n"])
                .flatten()
                .copied()
                .collect();
            return Ok(Self { source, path: None, name: "-e".into() });
        }
        let operand = (!settings.operands.is_empty()).then(|| settings.operands.remove(0));
        let path = operand.filter(|operand| operand != "-").map(PathBuf::from);
        let name = path.as_ref().map_or("-".into(), |path| path.to_string_lossy().into_owned());
        let mut source = Vec::new();
        let read = match &path {
            Some(path) => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut source)),
            None => std::io::stdin().read_to_end(&mut source),
        };
        read.map_err(|error| anyhow!("{} -- {name} (LoadError)", superrb_core::describe_os_error(&error)))?;
        if let Some(switches) = shebang_switches(&source) {
            settings.read_switches(&switches).with_context(|| format!("in the first line of {name}"))?;
        }
        Ok(Self { source, path, name })
    }

    pub fn compiler_options(&self, settings: &Settings) -> Options {
        let lines = &settings.lines;
        let switches = [
            (CommandLineFlag::E, !settings.expressions.is_empty()),
            (CommandLineFlag::N, lines.each_line || lines.print),
            (CommandLineFlag::P, lines.print),
            (CommandLineFlag::L, lines.chomp),
            (CommandLineFlag::A, lines.split),
            (CommandLineFlag::X, settings.skip_to_shebang),
        ];
        Options {
            file: self.name.as_str().into(),
            frozen_string_literals: settings.frozen_string_literals,
            command_line: switches.into_iter().filter_map(|(flag, given)| given.then_some(flag)).collect(),
            passes: settings.passes,
            ..Options::default()
        }
    }
}

/// The options after the interpreter's name, in a first line such as `#!/usr/bin/ruby -w`.
fn shebang_switches(source: &[u8]) -> Option<String> {
    let line = String::from_utf8_lossy(source.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?);
    let after_name = line
        .split_whitespace()
        .skip_while(|word| !word.contains("ruby") && !word.contains("superrb"))
        .skip(1);
    // `-*-` starts an editor's mode line.
    Some(after_name.take_while(|word| word.starts_with('-') && *word != "-*-").collect::<Vec<_>>().join(" "))
}
