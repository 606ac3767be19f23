//! Mistakes in definitions, and their rendering in the manner of rustc.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Sources, Span};

/// One mistake.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Diagnostic {
    span: Span,
    message: String,
    related: Vec<(Span, String)>,
    help: Option<String>,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into(), related: Vec::new(), help: None }
    }

    /// Points at a second place that explains the first.
    pub fn related(mut self, span: Span, label: impl Into<String>) -> Self {
        self.related.push((span, label.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the candidate that is closest to the misspelt `name`, in place of any other help.
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let distance = |other: &str| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
        match candidates.into_iter().map(|candidate| (distance(candidate), candidate)).min() {
            Some((distance, closest)) if distance <= name.len() / 3 => {
                self.help(format!("did you mean `{closest}`?"))
            }
            _ => self,
        }
    }

    fn group<'a>(&'a self, sources: &'a Sources) -> Group<'a> {
        let annotations_in = |file: usize| {
            let primary = AnnotationKind::Primary.span(self.span.start..self.span.end);
            let related = self.related.iter().filter(move |(span, _)| span.file == file);
            let related =
                related.map(|(span, label)| AnnotationKind::Context.span(span.start..span.end).label(label));
            (file == self.span.file).then_some(primary).into_iter().chain(related)
        };
        let mut files = vec![self.span.file];
        files.extend(self.related.iter().map(|(span, _)| span.file).filter(|&file| file != self.span.file));
        files.dedup();
        let snippets = files.into_iter().filter_map(|index| {
            let file = sources.files.get(index)?;
            Some(Snippet::source(&file.text).path(&file.path).annotations(annotations_in(index)))
        });
        Group::with_title(Level::ERROR.primary_title(&self.message))
            .elements(snippets)
            .elements(self.help.iter().map(|help| Level::HELP.message(help)))
    }
}

/// Every mistake found in some definitions. It displays as rustc's errors do, in source order.
#[derive(Clone, thiserror::Error)]
pub struct Diagnostics {
    sources: Sources,
    errors: Vec<Diagnostic>,
}

impl Diagnostics {
    pub(crate) fn new(sources: Sources, mut errors: Vec<Diagnostic>) -> Self {
        errors.sort();
        errors.dedup();
        Self { sources, errors }
    }

    /// How many mistakes there are.
    pub fn count(&self) -> usize {
        self.errors.len()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let render = |error: &Diagnostic| Renderer::plain().render(&[error.group(&self.sources)]);
        f.write_str(&self.errors.iter().map(render).collect::<Vec<_>>().join("\n\n"))
    }
}

impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}
