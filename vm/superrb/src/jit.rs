//! The `--jit` options, and attaching the JIT to a VM. Without the `jit` feature, they are refused.

#[cfg(not(feature = "jit"))]
pub use absent::Settings;
#[cfg(feature = "jit")]
pub use present::Settings;

#[cfg(feature = "jit")]
mod present {
    use anyhow::{Context, Result};
    use lexopt::{Parser, ValueExt};
    use supergen_jit::{Jit, Options};
    use superrb_runtime::Vm;

    /// Present once any of the options has been given.
    #[derive(Default)]
    pub struct Settings(Option<Options>);

    impl Settings {
        /// Reads the option `--jit` followed by `suffix`, and says whether there is one.
        pub fn read(&mut self, suffix: &str, parser: &mut Parser) -> Result<bool> {
            let options = self.0.get_or_insert_default();
            match suffix {
                "" => {}
                "-verbose" => {
                    options.verbose = parser.optional_value().map_or(Ok(1), |level| level.parse())?
                }
                "-warnings" => options.warnings = true,
                "-min-calls" => options.min_calls = parser.value()?.parse()?,
                "-max-cache" => options.max_cache = parser.value()?.parse()?,
                "-wait" => options.wait = true,
                "-debug" => options.debug = true,
                "-force-exits" => options.forced_exits = Some(parser.value()?.parse()?),
                "-save-temps" => {
                    let folder = tempfile::Builder::new().prefix("superrb-jit-").tempdir();
                    let folder = folder.context("cannot make a folder for --jit-save-temps")?.keep();
                    eprintln!("jit: saving to {}", folder.display());
                    options.save_temps = Some(folder);
                }
                _ => return Ok(false),
            }
            Ok(true)
        }

        pub fn dump_ssa(&mut self) -> Result<()> {
            let options = self.0.get_or_insert_default();
            (options.dump_ssa, options.wait) = (true, true);
            Ok(())
        }

        /// Starts the JIT if it was asked for, and gives what reports its figures for `--stats`.
        pub fn attach(&self, vm: &Vm) -> Option<impl Fn() -> String + use<>> {
            let jit = Jit::attach(&vm.engine, self.0.clone()?);
            Some(move || {
                let supergen_jit::Statistics { regions, code_bytes, entries, side_exits, invalidations } =
                    jit.statistics();
                format!(
                    "jit regions: {regions}\njit code bytes: {code_bytes}\njit entries: {entries}\n\
                     jit side exits: {side_exits}\njit invalidations: {invalidations}\n"
                )
            })
        }
    }
}

#[cfg(not(feature = "jit"))]
mod absent {
    use anyhow::{Result, bail};

    #[derive(Default)]
    pub struct Settings {}

    impl Settings {
        pub fn read(&mut self, _: &str, _: &mut lexopt::Parser) -> Result<bool> {
            self.dump_ssa().map(|()| true)
        }

        pub fn dump_ssa(&mut self) -> Result<()> {
            bail!("this superrb was built without the `jit` feature")
        }

        pub fn attach(&self, _: &superrb_runtime::Vm) -> Option<fn() -> String> {
            None
        }
    }
}
