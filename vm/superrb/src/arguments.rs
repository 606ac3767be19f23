//! The options, from the command line, `RUBYOPT` and a program's `#!` line.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use lexopt::Arg::{Long, Short, Value};
use lexopt::{Parser, ValueExt};
use superrb_bytecode::{Pass, Passes};

use crate::borrowing::Borrowed;

pub const HELP: &str = include_str!("help.txt").trim_ascii_end();

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Request {
    #[default]
    Run,
    Check,
    DumpTokens,
    DumpTree,
    DumpBytecode,
    DumpPasses,
    Version,
    Help,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Verbosity {
    Silent,
    #[default]
    Normal,
    Verbose,
}

/// The switches that wrap the program in a loop over its input.
#[derive(Default)]
pub struct LineSwitches {
    pub each_line: bool,
    pub print: bool,
    pub chomp: bool,
    pub split: bool,
    pub field_pattern: Option<String>,
    /// The number after `-0`, if that was given.
    pub separator: Option<u32>,
}

#[derive(Default)]
pub struct Settings {
    pub request: Request,
    pub expressions: Vec<OsString>,
    /// The program's file, unless there are `expressions`, and then its arguments.
    pub operands: Vec<OsString>,
    pub load_path: Vec<PathBuf>,
    pub libraries: Vec<OsString>,
    pub borrowed: Option<Borrowed>,
    pub lines: LineSwitches,
    pub skip_to_shebang: bool,
    pub verbosity: Verbosity,
    pub warning_categories: Vec<(String, bool)>,
    pub debug: bool,
    pub frozen_string_literals: bool,
    pub announce_version: bool,
    pub dump_instructions: bool,
    pub no_supers: bool,
    pub passes: Passes,
    pub cache: Option<PathBuf>,
    pub statistics: bool,
    pub gc_stress: bool,
    pub jit: crate::jit::Settings,
    ignore_rubyopt: bool,
}

impl Settings {
    pub fn from_process() -> Result<Self> {
        let mut settings = Self::default();
        settings.operands = settings.read(Parser::from_env())?;
        if let Some(text) = std::env::var_os("RUBYOPT").filter(|_| !settings.ignore_rubyopt) {
            settings.read_switches(&text.to_string_lossy()).context("in RUBYOPT")?;
        }
        settings.load_path.extend(std::env::var_os("RUBYLIB").iter().flat_map(std::env::split_paths));
        settings.load_path.retain(|directory| !directory.as_os_str().is_empty());
        if settings.announce_version && settings.expressions.is_empty() && settings.operands.is_empty() {
            settings.request = Request::Version;
        }
        Ok(settings)
    }

    /// Reads options from somewhere that cannot name a program.
    pub fn read_switches(&mut self, text: &str) -> Result<()> {
        let expressions = self.expressions.len();
        self.read(Parser::from_args(text.split_whitespace()))?;
        if self.expressions.len() != expressions {
            bail!("-e is allowed only on the command line");
        }
        Ok(())
    }

    /// Reads options up to the first operand, and gives the operands.
    fn read(&mut self, mut parser: Parser) -> Result<Vec<OsString>> {
        parser.set_short_equals(false);
        while let Some(argument) = parser.next()? {
            match argument {
                Value(first) => return Ok(std::iter::once(first).chain(parser.raw_args()?).collect()),
                Short(letter) => self.short(letter, &mut parser)?,
                Long(name) => {
                    let name = name.to_owned();
                    self.long(&name, &mut parser)?;
                }
            }
        }
        Ok(Vec::new())
    }

    fn short(&mut self, letter: char, parser: &mut Parser) -> Result<()> {
        match letter {
            'e' => self.expressions.push(parser.value()?),
            'I' => self.load_path.extend(
                std::env::split_paths(&parser.value()?).filter_map(|path| std::path::absolute(path).ok()),
            ),
            'r' => self.libraries.push(parser.value()?),
            'C' | 'X' => {
                let directory = PathBuf::from(parser.value()?);
                std::env::set_current_dir(&directory)
                    .with_context(|| format!("cannot change to {}", directory.display()))?;
            }
            'c' => self.request = Request::Check,
            'n' => self.lines.each_line = true,
            'p' => self.lines.print = true,
            'l' => self.lines.chomp = true,
            'a' => self.lines.split = true,
            'F' => self.lines.field_pattern = Some(parser.value()?.string()?),
            '0' => {
                let attached = attached_text(parser)?;
                let (digits, letters) = attached
                    .split_at(attached.find(|digit: char| !digit.is_digit(8)).unwrap_or(attached.len()));
                // `-0` is NUL and `-00` is paragraph mode, which a separator above 0o777 stands for.
                self.lines.separator =
                    Some(if digits == "0" { u32::MAX } else { u32::from_str_radix(digits, 8).unwrap_or(0) });
                letters.chars().try_for_each(|letter| self.short(letter, parser))?;
            }
            'x' => self.skip_to_shebang = true,
            'd' => self.debug = true,
            'w' => self.verbosity = Verbosity::Verbose,
            'W' => self.warning_level(&attached_text(parser)?)?,
            'v' => (self.announce_version, self.verbosity) = (true, Verbosity::Verbose),
            'h' => self.request = Request::Help,
            _ => return Err(invalid(&format!("-{letter}"))),
        }
        Ok(())
    }

    fn warning_level(&mut self, level: &str) -> Result<()> {
        match level {
            "0" => self.verbosity = Verbosity::Silent,
            "1" => self.verbosity = Verbosity::Normal,
            "2" | "" => self.verbosity = Verbosity::Verbose,
            _ => {
                let category = level.strip_prefix(':').ok_or_else(|| invalid(&format!("-W{level}")))?;
                self.warning_categories
                    .push((category.trim_start_matches("no-").into(), !category.starts_with("no-")));
            }
        }
        Ok(())
    }

    fn long(&mut self, name: &str, parser: &mut Parser) -> Result<()> {
        match name {
            "help" => self.request = Request::Help,
            "version" => self.request = Request::Version,
            "verbose" => self.verbosity = Verbosity::Verbose,
            "debug" => self.debug = true,
            "ruby-libs" | "bundle" => {
                let ruby = parser.optional_value().unwrap_or_else(|| "ruby".into());
                self.borrowed = Some(Borrowed { ruby, bundle: name == "bundle" });
            }
            "dump" => match &*parser.value()?.string()? {
                "insns" => self.dump_instructions = true,
                "tokens" => self.request = Request::DumpTokens,
                "parsetree" => self.request = Request::DumpTree,
                "passes" => self.request = Request::DumpPasses,
                "bytecode" => self.request = Request::DumpBytecode,
                "ssa" => self.jit.dump_ssa()?,
                other => bail!(
                    "cannot dump '{other}': the choices are tokens, parsetree, bytecode, passes, insns and ssa"
                ),
            },
            "no-supers" => self.no_supers = true,
            "no-optimize" => self.passes = Passes::NONE,
            "cache" => {
                // The program may change directory.
                self.cache = Some(std::path::absolute(parser.value()?).context("--cache needs a folder")?)
            }
            _ if let Some(pass) = name.strip_prefix("no-").and_then(Pass::named) => {
                self.passes = self.passes.with(pass, false)
            }
            "stats" => self.statistics = true,
            "gc-stress" => self.gc_stress = true,
            "enable" | "disable" => self.features(&parser.value()?.string()?, name == "enable")?,
            _ if name.starts_with("jit") && self.jit.read(&name["jit".len()..], parser)? => {}
            _ => match name.split_once('-') {
                Some((verb @ ("enable" | "disable"), features)) => {
                    self.features(features, verb == "enable")?
                }
                _ => return Err(invalid(&format!("--{name}"))),
            },
        }
        Ok(())
    }

    fn features(&mut self, list: &str, enabled: bool) -> Result<()> {
        for feature in list.replace('_', "-").split(',') {
            match feature {
                "frozen-string-literal" => self.frozen_string_literals = enabled,
                "rubyopt" => self.ignore_rubyopt = !enabled,
                "all" => (self.frozen_string_literals, self.ignore_rubyopt) = (enabled, !enabled),
                // superrb has none of these, and scripts often turn them off to start faster.
                "gem" | "gems" | "did-you-mean" | "error-highlight" | "syntax-suggest" => {}
                _ => bail!("unknown feature '{feature}' for --enable or --disable"),
            }
        }
        Ok(())
    }
}

fn attached_text(parser: &mut Parser) -> Result<String> {
    Ok(parser.optional_value().unwrap_or_default().string()?)
}

fn invalid(option: &str) -> anyhow::Error {
    anyhow!("invalid option {option}  (-h will show valid options)")
}
