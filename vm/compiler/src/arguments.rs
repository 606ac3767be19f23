//! Argument lists.

use hashbrown::HashSet;
use ruby_prism::{ArgumentsNode, Node, NodeList};
use superrb_bytecode::{Call, Insn, KeywordRest, Symbol, UnitKind};

use crate::collections::{ListBuilder, is_splat};
use crate::compiler::Compiler;
use crate::scopes::{Variable, hidden};

/// The most values that a list keeps on the operand stack. Longer ones are built in pieces.
pub(crate) const CHUNK: u16 = 256;

/// How a call's arguments lie on the stack.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub argc: u16,
    pub call: Call,
}

impl Shape {
    pub fn plain(argc: u16) -> Self {
        Self { argc, call: Call::default() }
    }

    pub fn with(self, flags: u32) -> Self {
        Self { call: Call(self.call.0 | flags), ..self }
    }

    /// Lets the call reach private methods, if `on_self`.
    pub fn on_self(self, on_self: bool) -> Self {
        if on_self { self.with(Call::ON_SELF) } else { self }
    }

    /// This shape with one more value on the stack.
    pub fn and_one(self) -> Self {
        Self { argc: self.argc + 1, ..self }
    }
}

pub(crate) fn argument_nodes<'pr>(arguments: Option<ArgumentsNode<'pr>>) -> Vec<Node<'pr>> {
    arguments.map_or_else(Vec::new, |arguments| arguments.arguments().iter().collect())
}

/// The keys of `pairs`, if they are distinct symbols and few enough to go on the stack.
fn keyword_names(pairs: &NodeList) -> Option<Box<[Symbol]>> {
    let name = |pair: Node| Some(Symbol::new(pair.as_assoc_node()?.key().as_symbol_node()?.unescaped()));
    let names: Box<[_]> = pairs.iter().map(name).collect::<Option<_>>()?;
    (names.len() <= CHUNK.into() && names.iter().collect::<HashSet<_>>().len() == names.len())
        .then_some(names)
}

impl Compiler<'_> {
    /// Pushes arguments. If code that is `disturbing` runs before the call, splatted objects are copied.
    pub fn arguments(&mut self, arguments: &[Node], disturbing: bool) -> Shape {
        let keywords = arguments.last().and_then(Node::as_keyword_hash_node).map(|hash| hash.elements());
        let positional = &arguments[..arguments.len() - usize::from(keywords.is_some())];
        let shape = if positional.len() > CHUNK.into() || positional.iter().any(is_splat) {
            let keywords_disturb = keywords.iter().flatten().any(|pair| !self.is_inert_pair(&pair));
            self.list(positional, disturbing || keywords_disturb);
            Shape::plain(1).with(Call::SPLAT)
        } else {
            positional.iter().for_each(|argument| self.value(argument));
            Shape::plain(positional.len() as u16)
        };
        if let Some(Node::ForwardingArgumentsNode { .. }) = arguments.last() {
            self.get_hidden(hidden::KEYWORD_REST);
            return shape.and_one().with(Call::KEYWORD_SPLAT);
        }
        keywords.map_or(shape, |pairs| self.keywords(&pairs, shape, disturbing))
    }

    fn is_inert_pair(&self, pair: &Node) -> bool {
        match_node!(pair, {
            as_assoc_node(pair) => self.is_inert(&pair.key()) && self.is_inert(&pair.value()),
            as_assoc_splat_node(splat) => splat.value().is_none_or(|value| self.is_inert(&value)),
            _ => false,
        })
    }

    fn keywords(&mut self, pairs: &NodeList, shape: Shape, disturbing: bool) -> Shape {
        if let Some(names) = keyword_names(pairs) {
            pairs.iter().filter_map(|pair| pair.as_assoc_node()).for_each(|pair| self.value(&pair.value()));
            return self.with_keywords(shape, names);
        }
        match pairs
            .first()
            .and_then(|pair| pair.as_assoc_splat_node())
            .filter(|_| pairs.len() == 1 && !disturbing)
        {
            Some(splat) => self.double_splat_operand(&splat),
            None => self.hash(pairs),
        }
        shape.and_one().with(Call::KEYWORD_SPLAT)
    }

    fn with_keywords(&mut self, shape: Shape, names: Box<[Symbol]>) -> Shape {
        let argc = self.code.count(usize::from(shape.argc) + names.len());
        self.code.keyword_lists.push(names);
        Shape { argc, call: shape.call.with_keywords(self.code.keyword_lists.len() - 1) }
    }

    /// Pushes the enclosing method's parameters as they are now, for a bare `super`.
    pub fn own_arguments(&mut self) -> Shape {
        let scope = self.home();
        if self.scopes[scope].kind != UnitKind::Method {
            return Shape::plain(0);
        }
        let parameters = self.scopes[scope].parameters.clone();
        let get = |this: &mut Self, position| this.get(Variable { scope, position });
        let positional = parameters.positional();

        let shape = if parameters.rest {
            let rest = usize::from(parameters.required) + parameters.optional();
            let mut list = ListBuilder::default();
            for position in 0..positional {
                if position == rest {
                    list.splat(self, positional > 1, |this| get(this, position));
                } else {
                    list.add(self, |this| get(this, position));
                }
            }
            list.flush(self);
            Shape::plain(1).with(Call::SPLAT)
        } else {
            (0..positional).for_each(|position| get(self, position));
            Shape::plain(self.code.count(positional))
        };

        let keywords = positional..positional + parameters.keywords.len();
        if parameters.keyword_rest == KeywordRest::Collected {
            if keywords.is_empty() {
                get(self, keywords.end);
            } else {
                self.core("merged_hashes", |this| {
                    get(this, keywords.end);
                    for position in keywords.clone() {
                        this.emit(Insn::Putsymbol { name: this.scopes[scope].locals[position] });
                        get(this, position);
                    }
                    let count = this.code.count(2 * keywords.len());
                    this.emit(Insn::Newhash { count });
                });
            }
            shape.and_one().with(Call::KEYWORD_SPLAT)
        } else if keywords.is_empty() {
            shape
        } else {
            keywords.clone().for_each(|position| get(self, position));
            self.with_keywords(shape, self.scopes[scope].locals[keywords].into())
        }
    }
}
