//! Strings, interpolation, commands and regular expressions.

use ruby_prism::{MatchWriteNode, Node, NodeList};
use ruby_prism_sys::{pm_regular_expression_flags as RegexpFlag, pm_string_flags as StringFlag};
use superrb_bytecode::{Encoding, Insn, Literal, Symbol, sym};

use crate::arguments::{CHUNK, Shape};
use crate::compiler::{Compiler, Want, intern};

/// The bits of `Regexp#options` for the flags of one of Prism's regular expression nodes.
fn regexp_options(flags: u16) -> u8 {
    const FIXED_ENCODING: u8 = 16;
    let options = [
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_IGNORE_CASE, 1),
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_EXTENDED, 2),
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_MULTI_LINE, 4),
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_UTF_8, FIXED_ENCODING),
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_EUC_JP, FIXED_ENCODING),
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_WINDOWS_31J, FIXED_ENCODING),
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_ASCII_8BIT, 32),
    ];
    options.into_iter().filter(|&(flag, _)| flags & flag as u16 != 0).fold(0, |all, (_, option)| all | option)
}

/// The encoding that a regular expression's flags give it, if they do.
fn regexp_encoding(flags: u16) -> Option<Encoding> {
    let encodings = [
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_UTF_8, Encoding::Utf8),
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_EUC_JP, Encoding::EucJp),
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_WINDOWS_31J, Encoding::Windows31J),
        (RegexpFlag::PM_REGULAR_EXPRESSION_FLAGS_FORCED_UTF8_ENCODING, Encoding::Utf8),
    ];
    encodings.into_iter().find(|&(flag, _)| flags & flag as u16 != 0).map(|(_, encoding)| encoding)
}

/// A stretch of an interpolated literal.
enum Piece<'pr> {
    Text(Vec<u8>, Encoding),
    Code(Node<'pr>),
}

impl Compiler<'_> {
    /// The encoding for the flags of a string or a command, which an escape may have forced.
    fn text_encoding(&self, flags: u16) -> Encoding {
        if flags & StringFlag::PM_STRING_FLAGS_FORCED_UTF8_ENCODING as u16 != 0 {
            Encoding::Utf8
        } else if flags & StringFlag::PM_STRING_FLAGS_FORCED_BINARY_ENCODING as u16 != 0 {
            Encoding::Binary
        } else {
            self.encoding
        }
    }

    /// Flattens `parts` into `pieces`, joining text that lies side by side.
    fn gather<'pr>(&self, parts: &NodeList<'pr>, pieces: &mut Vec<Piece<'pr>>) {
        for part in parts {
            match_node!(part, {
                as_string_node(node) => {
                    let encoding = self.text_encoding(node.flags());
                    match pieces.last_mut() {
                        Some(Piece::Text(text, joined)) => {
                            text.extend(node.unescaped());
                            *joined = if encoding == self.encoding { *joined } else { encoding };
                        }
                        _ => pieces.push(Piece::Text(node.unescaped().into(), encoding)),
                    }
                },
                as_interpolated_string_node(node) => self.gather(&node.parts(), pieces),
                _ => pieces.push(Piece::Code(part)),
            });
        }
    }

    /// The content of a string literal that holds no code.
    pub fn text(&self, node: &Node) -> Option<Literal> {
        match_node!(node, {
            as_string_node(node) => {
                let encoding = self.text_encoding(node.flags());
                Some(Literal::String(node.unescaped().into(), encoding))
            },
            as_source_file_node(_) => {
                Some(Literal::String(self.options.file.as_bytes().into(), Encoding::Utf8))
            },
            as_interpolated_string_node(node) => {
                let mut pieces = Vec::new();
                self.gather(&node.parts(), &mut pieces);
                match (pieces.pop(), pieces.is_empty()) {
                    (Some(Piece::Text(text, encoding)), true) => Some(Literal::String(text.into(), encoding)),
                    _ => None,
                }
            },
            _ => None,
        })
    }

    /// Pushes any kind of string literal.
    pub fn string(&mut self, node: &Node) {
        let interpolated = node.as_interpolated_string_node();
        let frozen = interpolated.as_ref().is_some_and(|node| node.is_frozen())
            || node.as_source_file_node().is_some_and(|node| node.is_frozen());
        match (self.text(node), interpolated) {
            (Some(text), _) if frozen => self.put(text),
            (Some(text), _) => self.put_copy(text),
            (None, Some(node)) => self.interpolate(&node.parts()),
            (None, None) => unreachable!("only an interpolated string holds code"),
        }
    }

    /// Pushes a new string that joins `parts`.
    pub fn interpolate(&mut self, parts: &NodeList) {
        self.join(parts, self.encoding, false);
    }

    /// Joins `parts` onto an empty string of `encoding`, which the text has too if it is `forced`.
    fn join(&mut self, parts: &NodeList, encoding: Encoding, forced: bool) {
        let mut pieces = Vec::new();
        self.gather(parts, &mut pieces);
        let push = |this: &mut Self, piece| match piece {
            Piece::Text(text, own) => {
                this.put(Literal::String(text.into(), if forced { encoding } else { own }))
            }
            Piece::Code(node) => this.embedded(&node),
        };
        // `concatstrings` always starts from UTF-8.
        if encoding != Encoding::Utf8 {
            self.put_copy(Literal::String(Box::default(), encoding));
            let string = self.code.top();
            for piece in pieces {
                self.core("append_part", |this| {
                    this.code.copy(string);
                    push(this, piece);
                });
                self.emit(Insn::Pop);
            }
            return;
        }
        let mut count = 0;
        for piece in pieces {
            if count == CHUNK {
                self.emit(Insn::Concatstrings { count });
                count = 1;
            }
            push(self, piece);
            count += 1;
        }
        self.emit(Insn::Concatstrings { count });
    }

    fn embedded(&mut self, node: &Node) {
        self.value(node);
        self.at(&node.location());
        if self.refined {
            let (value, done) = (self.code.top(), self.code.target());
            self.core("is_string", |this| this.code.copy(value));
            self.code.branch(true, done);
            self.invoke(sym::TO_S, Shape::plain(0));
            self.code.bind(done);
        }
        self.emit(Insn::Objtostring);
    }

    /// A command in backquotes.
    pub fn command(&mut self, node: &Node) {
        self.emit(Insn::Putself);
        match_node!(node, {
            as_x_string_node(node) => {
                let encoding = self.text_encoding(node.flags());
                self.put(Literal::String(node.unescaped().into(), encoding));
            },
            as_interpolated_x_string_node(node) => self.interpolate(&node.parts()),
            _ => unreachable!("the node is a command"),
        });
        self.at(&node.location());
        self.invoke(Symbol::new("`"), Shape::plain(1).on_self(true));
    }

    pub fn regexp_literal(&self, source: &[u8], flags: u16) -> Literal {
        Literal::Regexp(source.into(), regexp_encoding(flags).unwrap_or(self.encoding), regexp_options(flags))
    }

    /// Pushes the regular expression of a node that is not a plain literal.
    pub fn regexp(&mut self, node: &Node) {
        let (parts, flags, once) = match_node!(node, {
            as_interpolated_regular_expression_node(node) => (node.parts(), node.flags(), node.is_once()),
            as_interpolated_match_last_line_node(node) => (node.parts(), node.flags(), node.is_once()),
            as_match_last_line_node(node) => {
                return self.put(self.regexp_literal(node.unescaped(), node.flags()));
            },
            _ => unreachable!("the node is a regular expression"),
        });
        let build = |this: &mut Self| {
            this.core("regexp", |this| {
                let forced = regexp_encoding(flags);
                this.join(&parts, forced.unwrap_or(this.encoding), forced.is_some());
                this.put_count(regexp_options(flags).into());
            });
        };
        if !once {
            return build(self);
        }
        self.core_with_hidden_block("once", node.location(), |this| {
            build(this);
            this.deliver(Want::Return);
        });
    }

    /// A regular expression that stands alone as a condition, and so is matched against `$_`.
    pub fn match_last_line(&mut self, node: &Node) {
        self.regexp(node);
        self.emit(Insn::Getglobal { name: Symbol::new("$_") });
        self.invoke(Symbol::new("=~"), Shape::plain(1));
    }

    /// `/(?<name>.)/ =~ text`, which assigns each named group to a variable.
    pub fn match_write(&mut self, node: &MatchWriteNode) {
        self.call(&node.call(), Want::Value);
        for target in node.targets().iter().filter_map(|target| target.as_local_variable_target_node()) {
            self.core_with_name("named_group", intern(target.name()));
            let variable = self.named_variable(target.name(), target.depth());
            self.set(variable);
        }
    }

    /// `$1` and its kin. Prism gives 0 for a number too large to be a group's.
    pub fn numbered_reference(&mut self, number: u32) {
        match number {
            0 => self.emit(Insn::Putnil),
            _ => self.core("numbered_group", |this| this.put_count(number as usize)),
        }
    }
}
