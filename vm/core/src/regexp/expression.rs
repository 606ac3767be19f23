//! A regular expression's source and options, and the programs compiled from them on demand.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use superrb_bytecode::Form;
use superrb_runtime::Encoding;

use super::dialect::{Translation, translate};
use super::oniguruma::{Name, Program, has_tables};
use super::shortcut::Shortcut;
use super::{FIXED_ENCODING, MATCH_OPTIONS, NO_ENCODING};

/// What equal `Regexp` objects share.
pub struct Expression {
    pub source: Box<[u8]>,
    /// The bits of `Regexp#options`.
    pub options: u8,
    pub encoding: Encoding,
    pub translation: Translation,
    /// The program for the text that it most often meets: ASCII, unless its encoding is fixed.
    usual: OnceCell<Rc<Program>>,
    others: RefCell<Vec<(Encoding, Rc<Program>)>>,
    names: OnceCell<Box<[Name]>>,
    searches: Cell<u8>,
    shortcut: OnceCell<Option<Shortcut>>,
}

impl Expression {
    pub fn new(source: &[u8], mut encoding: Encoding, mut options: u8) -> Result<Self, String> {
        if !encoding.is_ascii_compatible() {
            return Err(format!("a pattern in {} is not supported", encoding.name()));
        }
        if options & NO_ENCODING != 0 && encoding != Encoding::Binary {
            if !source.is_ascii() {
                return Err("/.../n has a non escaped non ASCII character in non ASCII-8BIT script".into());
            }
            encoding = Encoding::Binary;
        }
        let translation = translate(source, encoding, options)?;
        let by_property = (translation.has_property && encoding != Encoding::UsAscii).then_some(encoding);
        match translation.demands.or(by_property) {
            Some(demanded) if demanded != encoding && options & (FIXED_ENCODING | NO_ENCODING) != 0 => {
                return Err("incompatible character encoding".into());
            }
            Some(demanded) => (encoding, options) = (demanded, options | FIXED_ENCODING),
            None if options & FIXED_ENCODING == 0 => encoding = Encoding::UsAscii,
            None => {}
        }
        let (usual, others, names, searches, shortcut) = Default::default();
        Ok(Self {
            source: source.into(),
            options,
            encoding,
            translation,
            usual,
            others,
            names,
            searches,
            shortcut,
        })
    }

    #[inline]
    pub fn is_fixed(&self) -> bool {
        self.options & FIXED_ENCODING != 0
    }

    fn compile(&self, encoding: Encoding) -> Result<Rc<Program>, String> {
        // Where every byte is a character, tables are needed only to tell what kind of character it is.
        let bytes_will_do =
            encoding.form() == Form::Byte && !self.translation.classifies && !has_tables(encoding);
        let encoding = if bytes_will_do { Encoding::Binary } else { encoding };
        Program::new(&self.translation.pattern(encoding), self.options & MATCH_OPTIONS, encoding).map(Rc::new)
    }

    /// The program for text in its own encoding, or for ASCII.
    #[inline]
    pub fn usual_program(&self) -> Result<&Rc<Program>, String> {
        if let Some(program) = self.usual.get() {
            return Ok(program);
        }
        let needs_unicode = self.encoding == Encoding::UsAscii && self.translation.has_property;
        let program = self.compile(if needs_unicode { Encoding::Utf8 } else { self.encoding })?;
        Ok(self.usual.get_or_init(|| program))
    }

    /// The program for text beyond ASCII, in an encoding other than its own.
    pub fn program_for(&self, encoding: Encoding) -> Result<Rc<Program>, String> {
        let mut others = self.others.borrow_mut();
        if let Some((_, program)) = others.iter().find(|(known, _)| *known == encoding) {
            return Ok(program.clone());
        }
        Ok(others.push_mut((encoding, self.compile(encoding)?)).1.clone())
    }

    /// The shortcut, if it has one. It is looked for only once there have been enough searches to repay that.
    #[inline]
    pub fn shortcut(&self) -> Option<&Shortcut> {
        if let Some(more) = self.searches.get().checked_add(1) {
            self.searches.set(more);
            return None;
        }
        let make = || {
            self.usual_program().ok().filter(|_| !self.is_fixed() && !self.translation.has_property)?;
            Shortcut::new(&self.translation.pattern(Encoding::Binary), self.options)
        };
        self.shortcut.get_or_init(make).as_ref()
    }

    pub fn names(&self) -> Result<&[Name], String> {
        let program = self.usual_program()?;
        Ok(self.names.get_or_init(|| program.names()))
    }
}
