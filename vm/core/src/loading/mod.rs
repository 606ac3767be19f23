//! `require`, `require_relative` and `load`.

pub(crate) mod autoload;
pub(crate) mod features;
mod search;

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use superrb_compiler::{Cache, Kind, Options, Program};
use superrb_runtime::{
    Array, ClassId, Error, Iseq, Module, Native, NativeData, Result, Str, Symbol, Tracer, Value, Vm, error,
    symbol,
};

use features::Feature;
use search::Found;

const HINT: &str = "superrb has no standard library of its own beyond the built-in one. \
                    Pass --ruby-libs to borrow an installed Ruby's library and gems, or --bundle for a project's bundle.";

/// How long a thread waits before it looks again at a file that another is loading.
const PAUSE_SECONDS: f64 = 0.001;

#[derive(Default)]
pub(crate) struct Loader {
    /// `$LOADED_FEATURES` as it was when `loaded` was last brought up to date.
    indexed: Vec<Value>,
    loaded: HashSet<PathBuf>,
    /// The files that are being required, and by which thread.
    in_progress: HashMap<PathBuf, Value>,
    /// The real path of each file that has been run, by the name that `__FILE__` gives.
    real_paths: HashMap<Rc<str>, PathBuf>,
    /// By its real path, the name under which each file was required.
    required_as: HashMap<PathBuf, PathBuf>,
    /// The real path of each absolute folder that has been asked about.
    real_folders: RefCell<HashMap<PathBuf, PathBuf>>,
    pub frozen_string_literals: bool,
    pub cache: Option<Cache>,
}

impl Loader {
    /// `path` without symbolic links. Resolving one costs a system call for each of its components,
    /// so its folder is resolved only once.
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let is_plain = path.is_absolute() && !path.symlink_metadata().ok()?.is_symlink();
        let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|_| is_plain) else {
            return path.canonicalize().ok();
        };
        let mut known = self.real_folders.borrow_mut();
        if !known.contains_key(folder) {
            known.insert(folder.into(), folder.canonicalize().ok()?);
        }
        Some(known[folder].join(name))
    }
}

impl NativeData for Loader {
    fn type_name() -> &'static str {
        "loader"
    }

    fn trace(&self, tracer: &mut Tracer) {
        tracer.mark_all(self.indexed.iter().chain(self.in_progress.values()).copied());
    }
}

pub(crate) fn install(vm: &Vm) {
    for (name, aliases) in [("$LOAD_PATH", &["$:", "$-I"][..]), ("$LOADED_FEATURES", &["$\""])] {
        vm.define_global(name, *Array::new(vm), None, Some(crate::program::read_only));
        aliases.iter().for_each(|alias| vm.alias_global(Symbol::new(alias), Symbol::new(name)));
    }
    let load_path =
        vm.singleton_class(*global_list(vm, symbol!("$LOAD_PATH"))).expect("an array can have one");
    vm.builtins_of(load_path).method("resolve_feature_path", resolve_feature_path);
    vm.builtins(ClassId::KERNEL)
        .function("require", |vm: &mut Vm, _: Value, feature: Value| {
            to_path(vm, feature).and_then(|feature| require(vm, &feature))
        })
        .function("require_relative", require_relative)
        .function("load", load)
        .function("__dir__", current_directory);
    autoload::install(vm);
}

fn global_list(vm: &Vm, name: Symbol) -> Array {
    vm.stored_global(name).cast().expect("the variable is read-only")
}

pub(crate) fn path_string(vm: &Vm, path: &Path) -> Str {
    Str::new(vm, path.as_os_str().as_bytes())
}

fn string_path(vm: &Vm, text: Str) -> PathBuf {
    std::ffi::OsStr::from_bytes(text.bytes(vm)).into()
}

/// A path, from a string or anything with `to_path`.
fn to_path(vm: &mut Vm, value: Value) -> Result<PathBuf> {
    vm.convert::<crate::file::FilePath>(value).map(|path| path.0)
}

/// Notes where the code that calls itself `name` came from, before the directory can change.
pub(crate) fn note_real_path(vm: &mut Vm, name: Rc<str>, path: &Path) {
    if let Some(real) = vm.state::<Loader>().get(vm).real_path(path) {
        vm.state::<Loader>().get_mut(vm).real_paths.insert(name, real);
    }
}

pub(crate) fn real_path_of(vm: &mut Vm, name: &str) -> Option<PathBuf> {
    vm.state::<Loader>().get(vm).real_paths.get(name).cloned()
}

/// The directory of the calling code. Evaluated text has one only if it was given a file name.
fn caller_directory(vm: &mut Vm) -> Option<PathBuf> {
    let file = vm.caller_frame()?.iseq()?.unit().file.clone();
    let path =
        real_path_of(vm, &file).or_else(|| (!file.starts_with("(eval")).then(|| PathBuf::from(&*file)))?;
    Some(path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new(".")).to_owned())
}

fn current_directory(vm: &mut Vm, _: Value) -> Option<Str> {
    caller_directory(vm).map(|directory| path_string(vm, &directory))
}

/// The loader, with its index matching `$LOADED_FEATURES`, which the program may have changed.
fn indexed_loader(vm: &mut Vm) -> Native<Loader> {
    let (loader, features) = (vm.state::<Loader>(), global_list(vm, symbol!("$LOADED_FEATURES")));
    let known = &loader.get(vm).indexed;
    let kept = if features.as_slice(vm).starts_with(known) { known.len() } else { 0 };
    let added: Vec<PathBuf> =
        features.iter().skip(kept).filter_map(Value::cast).map(|text| string_path(vm, text)).collect();
    let Loader { indexed, loaded, .. } = loader.get_mut(vm);
    if kept == 0 {
        indexed.clear();
        loaded.clear();
    }
    indexed.extend(features.iter().skip(kept));
    loaded.extend(added);
    loader
}

enum Status {
    Loaded,
    Loading(PathBuf),
    /// Another thread is loading it.
    Elsewhere,
    /// With the name that `$LOADED_FEATURES` is to hold.
    Ready(PathBuf, Found),
    Missing,
}

fn current_thread(vm: &mut Vm) -> Result {
    let class = vm.constant_at("Thread")?;
    vm.call(class, symbol!("current"), &[])
}

fn status(vm: &mut Vm, feature: &Path) -> Result<Status> {
    if search::is_loaded(vm, feature)? {
        return Ok(Status::Loaded);
    }
    let (found, thread) = (search::feature(vm, feature)?, current_thread(vm)?);
    let loader = indexed_loader(vm).get(vm);
    let name = match &found {
        Some(Found::BuiltIn(_, Feature::Core)) => return Ok(Status::Loaded),
        Some(Found::BuiltIn(name, _)) => search::with_ruby_extension(Path::new(name)),
        Some(Found::Source(path) | Found::Extension(path)) => path.clone(),
        None if loader.loaded.contains(feature) => return Ok(Status::Loaded),
        None => return Ok(Status::Missing),
    };
    let other_name = || loader.required_as.get(&loader.real_path(&name)?);
    Ok(match found {
        _ if loader.loaded.contains(&name)
            || other_name().is_some_and(|other| loader.loaded.contains(other)) =>
        {
            Status::Loaded
        }
        _ if loader.in_progress.get(&name) == Some(&thread) => Status::Loading(name),
        _ if loader.in_progress.contains_key(&name) => Status::Elsewhere,
        Some(found) => Status::Ready(name, found),
        None => Status::Missing,
    })
}

fn load_error(vm: &Vm, feature: &Path, remark: &str) -> Error {
    let error = error!(vm, LOAD_ERROR, "cannot load such file -- {}{remark}", feature.display());
    error.with(vm, symbol!("__path"), path_string(vm, feature))
}

fn require(vm: &mut Vm, feature: &Path) -> Result<bool> {
    let (name, found) = loop {
        match status(vm, feature)? {
            Status::Ready(name, found) => break (name, found),
            Status::Elsewhere => _ = vm.call(vm.main, symbol!("sleep"), &[vm.float(PAUSE_SECONDS)])?,
            Status::Loaded => return Ok(false),
            Status::Loading(name) => {
                let message =
                    format!("loading in progress, circular require considered harmful - {}", name.display());
                return crate::warning::warn_verbose(vm, &message).map(|()| false);
            }
            Status::Missing if search::is_explicit(feature) => return Err(load_error(vm, feature, "")),
            Status::Missing => {
                return Err(load_error(vm, feature, "").with(vm, symbol!("__hint"), Str::new(vm, HINT)));
            }
        }
    };
    let (loader, thread) = (vm.state::<Loader>(), current_thread(vm)?);
    loader.get_mut(vm).in_progress.insert(name.clone(), thread);
    let outcome = match found {
        Found::Source(path) => run_file(vm, &path, None),
        Found::BuiltIn(name, Feature::Ruby(source) | Feature::StandIn(source)) => {
            run(vm, format!("<internal:{name}>").into(), source.as_bytes(), None)
        }
        Found::BuiltIn(_, Feature::Native(install)) => install(vm),
        Found::BuiltIn(_, Feature::Core) => Ok(()),
        Found::Extension(_) => {
            Err(load_error(vm, feature, " (it is a C extension, which superrb does not run)"))
        }
    };
    loader.get_mut(vm).in_progress.remove(&name);
    outcome?;
    global_list(vm, symbol!("$LOADED_FEATURES")).push(vm, path_string(vm, &name));
    if let Some(real) = loader.get(vm).real_path(&name) {
        loader.get_mut(vm).required_as.insert(real, name);
    }
    Ok(true)
}

/// Has the constants that `ruby` starts with load their built-in libraries on first use.
pub(crate) fn register_preloaded(vm: &mut Vm) {
    for (name, feature) in [
        ("Pathname", "pathname"),
        ("Monitor", "monitor"),
        ("MonitorMixin", "monitor"),
        ("RbConfig", "rbconfig"),
    ] {
        let (object, feature) = (vm.class(ClassId::OBJECT), *Str::new(vm, feature));
        autoload::register(vm, object, superrb_runtime::Symbol::new(name), feature)
            .expect("the names are valid");
    }
}

fn require_relative(vm: &mut Vm, _: Value, feature: Value) -> Result<bool> {
    let feature = to_path(vm, feature)?;
    let directory = caller_directory(vm).ok_or_else(|| error!(vm, LOAD_ERROR, "cannot infer basepath"))?;
    require(vm, &search::expand(&directory.join(feature)))
}

fn load(vm: &mut Vm, _: Value, file: Value, wrap: Option<Value>) -> Result<bool> {
    let file = to_path(vm, file)?;
    let path = search::file(vm, &file)?
        .or_else(|| file.is_file().then(|| file.clone()))
        .ok_or_else(|| load_error(vm, &file, ""))?;
    let wrapper = wrap.filter(|wrap| wrap.truthy()).map(|wrap| {
        let given = wrap.cast::<Module>().filter(|module| !module.is_class());
        given.unwrap_or_else(|| Module::new_module(vm, vm.class(ClassId::MODULE)))
    });
    run_file(vm, &path, wrapper).map(|()| true)
}

fn run_file(vm: &mut Vm, path: &Path, wrapper: Option<Module>) -> Result<()> {
    let source = std::fs::read(path).map_err(|_| load_error(vm, path, ""))?;
    let name: Rc<str> = path.to_string_lossy().into();
    note_real_path(vm, name.clone(), path);
    run(vm, name, &source, wrapper)
}

/// How a loaded file is compiled.
pub(crate) fn options(vm: &mut Vm, file: Rc<str>) -> Options {
    let frozen_string_literals = vm.state::<Loader>().get(vm).frozen_string_literals;
    Options { file, kind: Kind::Required, frozen_string_literals, passes: vm.passes, ..Options::default() }
}

/// Compiles a file's text, through the cache if there is one.
pub(crate) fn compile(vm: &mut Vm, source: &[u8], options: &Options) -> Result<Program> {
    let cache = vm.state::<Loader>().get(vm).cache.clone();
    crate::eval::compile_through(vm, cache.as_ref(), source, options)
}

fn run(vm: &mut Vm, file: Rc<str>, source: &[u8], wrapper: Option<Module>) -> Result<()> {
    let options = options(vm, file);
    let unit = compile(vm, source, &options)?.unit;
    let mut this = vm.main;
    if let Some(wrapper) = wrapper {
        this = vm.call(this, symbol!("clone"), &[])?;
        vm.singleton_class(this)?.include(vm, wrapper);
    }
    vm.run_top(Iseq::new(vm, unit, Array::collect(vm, wrapper)), this).map(drop)
}

fn resolve_feature_path(vm: &mut Vm, _: Value, feature: Value) -> Result<Option<Array>> {
    let feature = to_path(vm, feature)?;
    let (kind, path) = match search::feature(vm, &feature)? {
        Some(Found::Source(path)) => (symbol!("rb"), path),
        Some(Found::Extension(path)) => (symbol!("so"), path),
        Some(Found::BuiltIn(..)) | None => return Ok(None),
    };
    Ok(Some(Array::from_slice(vm, &[kind.into(), *path_string(vm, &path)])))
}
