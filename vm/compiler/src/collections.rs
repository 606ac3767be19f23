//! Array and hash literals, and the lists and hashes that splats make of arguments.

use ruby_prism::{AssocSplatNode, Node, NodeList};
use superrb_bytecode::{Insn, Literal};

use crate::arguments::CHUNK;
use crate::compiler::Compiler;
use crate::scopes::hidden;

/// Whether an element of a list stands for any number of values.
pub(crate) fn is_splat(node: &Node) -> bool {
    match node.as_keyword_hash_node() {
        Some(hash) => hash.elements().iter().all(|element| element.as_assoc_splat_node().is_some()),
        None => matches!(node, Node::SplatNode { .. } | Node::ForwardingArgumentsNode { .. }),
    }
}

/// An array that is being built on top of the stack.
#[derive(Default)]
pub(crate) struct ListBuilder {
    started: bool,
    /// How many values on the stack are still to be added.
    pending: u16,
}

impl ListBuilder {
    /// Adds the value that `push` pushes.
    pub fn add<'a>(&mut self, compiler: &mut Compiler<'a>, push: impl FnOnce(&mut Compiler<'a>)) {
        if self.pending == CHUNK {
            self.flush(compiler);
        }
        push(compiler);
        self.pending += 1;
    }

    /// Adds the elements of what `push` pushes. Without `copy`, nothing else may be added.
    pub fn splat<'a>(
        &mut self,
        compiler: &mut Compiler<'a>,
        copy: bool,
        push: impl FnOnce(&mut Compiler<'a>),
    ) {
        if self.pending > 0 {
            self.flush(compiler);
        }
        push(compiler);
        compiler.emit(if self.started { Insn::Concattoarray } else { Insn::Splatarray { copy } });
        self.started = true;
    }

    /// Leaves the array, with all that was added, on top of the stack.
    pub fn flush(&mut self, compiler: &mut Compiler) {
        match (self.started, std::mem::take(&mut self.pending)) {
            (false, count) => compiler.emit(Insn::Newarray { count }),
            (true, 0) => {}
            (true, count) => compiler.emit(Insn::Pushtoarray { count }),
        }
        self.started = true;
    }
}

impl Compiler<'_> {
    pub fn array(&mut self, elements: &NodeList) {
        let literals: Option<Box<[_]>> = elements.iter().map(|element| self.immutable(&element)).collect();
        match literals {
            // `newarray` allocates a short array inline, which beats a copy.
            Some(literals) if literals.len() > 4 => self.put_copy(Literal::Array(literals)),
            _ => self.list(&elements.iter().collect::<Vec<_>>(), true),
        }
    }

    /// Pushes an array of `elements`. Unless it must be `fresh`, a lone splat gives its own array.
    pub fn list(&mut self, elements: &[Node], fresh: bool) {
        let mut list = ListBuilder::default();
        for element in elements {
            if is_splat(element) {
                list.splat(self, fresh || elements.len() > 1, |this| this.splat_operand(element));
            } else {
                list.add(self, |this| this.value(element));
            }
        }
        list.flush(self);
    }

    /// Pushes what a splat spreads.
    pub fn splat_operand(&mut self, splat: &Node) {
        match (splat.as_splat_node().and_then(|splat| splat.expression()), splat.as_keyword_hash_node()) {
            (Some(operand), _) => self.value(&operand),
            (_, Some(hash)) => self.core("list_unless_empty", |this| this.hash(&hash.elements())),
            _ => self.get_hidden(hidden::REST),
        }
    }

    /// Pushes a new hash.
    pub fn hash(&mut self, elements: &NodeList) {
        let literal_pair = |element: Node| {
            let pair = element.as_assoc_node()?;
            Some((self.read_only(&pair.key())?, self.immutable(&pair.value())?))
        };
        match elements.iter().map(literal_pair).collect::<Option<Box<[_]>>>() {
            Some(pairs) if !pairs.is_empty() => self.put_copy(Literal::Hash(pairs)),
            _ => self.build_hash(&elements.iter().collect::<Vec<_>>()),
        }
    }

    fn build_hash(&mut self, elements: &[Node]) {
        let mut rest = self.leading_pairs(elements);
        let hash = self.code.top();
        while let [first, others @ ..] = rest {
            self.core("merge_hash", |this| {
                this.code.copy(hash);
                rest = match first.as_assoc_splat_node() {
                    Some(splat) => {
                        this.double_splat_operand(&splat);
                        others
                    }
                    None => this.leading_pairs(rest),
                };
            });
            self.emit(Insn::Pop);
        }
    }

    /// Pushes a hash of as many leading pairs as one instruction takes, and gives the other elements.
    fn leading_pairs<'n, 'pr>(&mut self, elements: &'n [Node<'pr>]) -> &'n [Node<'pr>] {
        let mut count = 0;
        for pair in elements.iter().map_while(Node::as_assoc_node).take(usize::from(CHUNK / 2)) {
            self.read_only_value(&pair.key());
            self.value(&pair.value());
            count += 2;
        }
        self.emit(Insn::Newhash { count });
        &elements[usize::from(count / 2)..]
    }

    /// Pushes what a `**` spreads.
    pub fn double_splat_operand(&mut self, splat: &AssocSplatNode) {
        match splat.value() {
            Some(operand) => self.value(&operand),
            None => self.get_hidden(hidden::KEYWORD_REST),
        }
    }
}
