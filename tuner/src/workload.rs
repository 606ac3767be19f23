//! Programs to run on a VM: the user's arguments, a folder of files, or a list of outside programs.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use crate::console::quoted;
use crate::files;
use crate::guest::Guest;
use crate::measure::Invocation;
use crate::profile::Program;

/// What to pass to a VM.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workload {
    /// A short name for tables.
    pub name: String,
    /// The group whose mean it counts toward.
    pub group: String,
    /// The repository that it comes from, if it is listed.
    pub repository: String,
    /// The VM's arguments.
    pub arguments: Vec<OsString>,
    /// What it needs in its environment.
    pub variables: Vec<(String, OsString)>,
    /// Where it runs, if not where the user stands.
    pub directory: Option<PathBuf>,
}

/// Why there are no workloads.
#[derive(Debug, thiserror::Error)]
pub enum WorkloadError {
    /// A folder or a list could not be read.
    #[error("cannot read {path}: {1}", path = .0.display())]
    Unreadable(PathBuf, io::Error),
    /// A folder or a list holds nothing.
    #[error("{path} holds no programs", path = .0.display())]
    Empty(PathBuf),
    /// A line of a list is wrong.
    #[error("{path}:{1}: {2}", path = .0.display())]
    List(PathBuf, usize, String),
}

impl Workload {
    /// The program that the user's own arguments run, named after the first file that is not an option's value.
    pub fn from_arguments(arguments: &[OsString]) -> Self {
        let is_option = |index: usize| arguments[index].as_encoded_bytes().starts_with(b"-");
        let files = || (0..arguments.len()).filter(|&index| Path::new(&arguments[index]).is_file());
        let file = files().find(|&index| index == 0 || !is_option(index - 1)).or_else(|| files().next());
        let name = file.and_then(|index| Path::new(&arguments[index]).file_stem());
        Self {
            name: name.map_or("program".into(), |name| name.to_string_lossy().into_owned()),
            arguments: arguments.to_vec(),
            ..Self::default()
        }
    }

    /// The file at `path`, run from the workspace's root so that no profile records where that is.
    pub fn from_file(path: &Path, guest: &Guest) -> Self {
        Self {
            name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            arguments: vec![files::relative(path, &guest.root).into()],
            directory: Some(guest.root.clone()),
            ..Self::default()
        }
    }

    /// The run that a profile recorded.
    pub fn from_program(program: &Program, guest: &Guest) -> Self {
        Self {
            name: program.name.clone(),
            arguments: shlex::Shlex::new(&program.name).map(Into::into).collect(),
            directory: Some(guest.root.join(program.directory.clone().unwrap_or_default())),
            ..Self::default()
        }
    }

    /// Every file in `folder`.
    pub fn in_folder(folder: &Path, guest: &Guest) -> Result<Vec<Self>, WorkloadError> {
        let paths = files::list(folder).map_err(|cause| WorkloadError::Unreadable(folder.into(), cause))?;
        at_least_one(paths.iter().map(|path| Self::from_file(path, guest)).collect(), folder)
    }

    /// The programs of a tab-separated list. Each one's first argument is a path in `root/REPOSITORY`.
    pub fn listed(list: &Path, root: &Path) -> Result<Vec<Self>, WorkloadError> {
        const HEADER: [&str; 5] = ["name", "group", "repository", "iterations", "arguments"];

        let text = files::read_text(list).map_err(|cause| WorkloadError::Unreadable(list.into(), cause))?;
        let mut workloads = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            let wrong = |problem: String| WorkloadError::List(list.into(), number, problem);
            let columns: Vec<_> = line.split('\t').map(str::trim).collect();
            if line.trim().is_empty() || line.starts_with('#') || columns == HEADER {
                continue;
            }
            let [name, group, repository, iterations, arguments] = columns[..] else {
                return Err(wrong(format!("expected five columns between tabs: {}", HEADER.join(", "))));
            };
            if iterations.parse::<u64>().is_err() {
                return Err(wrong(format!("`{iterations}` is not a number of iterations")));
            }
            let words = shlex::split(arguments).unwrap_or_default();
            let (file, rest) =
                words.split_first().ok_or_else(|| wrong("expected a file and its arguments".into()))?;
            let file = root.join(repository).join(file).into_os_string();
            workloads.push(Self {
                name: name.to_owned(),
                group: group.to_owned(),
                repository: repository.to_owned(),
                arguments: std::iter::once(file).chain(rest.iter().map(Into::into)).collect(),
                variables: vec![("ITERATIONS".to_owned(), iterations.into())],
                directory: None,
            });
        }
        at_least_one(workloads, list)
    }

    /// Its arguments, as the user would type them.
    pub fn command_line(&self) -> String {
        quoted(&self.arguments)
    }

    /// Runs it on the executable `vm`.
    pub fn on(&self, vm: impl Into<PathBuf>) -> Invocation {
        self.after(Invocation::of(vm))
    }

    /// Runs it by appending its arguments to `command`.
    pub fn after(&self, mut command: Invocation) -> Invocation {
        command.arguments.extend_from_slice(&self.arguments);
        command.variables.extend_from_slice(&self.variables);
        Invocation { directory: self.directory.clone(), ..command }
    }
}

fn at_least_one(workloads: Vec<Workload>, source: &Path) -> Result<Vec<Workload>, WorkloadError> {
    if workloads.is_empty() { Err(WorkloadError::Empty(source.into())) } else { Ok(workloads) }
}
