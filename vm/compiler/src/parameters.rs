//! Parameter lists: the variables they declare, and the code that completes them.

use ruby_prism::{ConstantId, MultiTargetNode, Node, ParametersNode};
use superrb_bytecode::{Insn, KeywordRest, Local, Symbol, UnitKind};

use crate::code::{Code, Target};
use crate::compiler::{Compiler, intern};
use crate::multiple_assignment::Parts;
use crate::places::Place;
use crate::scopes::{Role, Scope, hidden};

/// How a scope takes its arguments.
pub(crate) enum Signature<'pr> {
    None,
    Written(ParametersNode<'pr>),
    /// `_1` up to this number.
    Numbered(u8),
    It,
    /// What a `for` assigns.
    Loop(Node<'pr>),
}

impl<'pr> Signature<'pr> {
    pub fn of_method(parameters: Option<ParametersNode<'pr>>) -> Self {
        parameters.map_or(Self::None, Self::Written)
    }

    pub fn of_block(parameters: Option<Node<'pr>>) -> Self {
        let Some(node) = parameters else { return Self::None };
        match_node!(node, {
            as_block_parameters_node(node) => Self::of_method(node.parameters()),
            as_numbered_parameters_node(node) => Self::Numbered(node.maximum()),
            _ => Self::It,
        })
    }

    /// Declares the parameters as the first variables of `scope`.
    pub fn declare(&self, scope: &mut Scope, code: &mut Code) {
        let mut always_spreads = false;
        match self {
            Self::None => {}
            Self::Written(list) => {
                always_spreads = list.rest().is_some_and(|rest| rest.as_implicit_rest_node().is_some());
                declare_written(list, scope, code);
            }
            Self::Numbered(maximum) => {
                (1..=*maximum).for_each(|number| scope.declare(Symbol::new(format!("_{number}"))));
                scope.parameters.required = u16::from(*maximum);
            }
            Self::It => {
                scope.declare(Symbol::new(hidden::IT));
                scope.parameters.required = 1;
            }
            Self::Loop(Node::SplatNode { .. }) => {
                scope.declare(Symbol::new(hidden::DESTRUCTURED));
                (scope.parameters.rest, always_spreads) = (true, true);
            }
            Self::Loop(index) => {
                scope.parameters.required = 1;
                if let Some(targets) = index.as_multi_target_node() {
                    always_spreads = true;
                    scope.parameters.required = code.count(targets.lefts().len());
                    scope.parameters.rest = splat_of(&targets).is_some();
                    scope.parameters.post = code.count(targets.rights().len());
                }
                (0..scope.parameters.positional())
                    .for_each(|_| scope.declare(Symbol::new(hidden::DESTRUCTURED)));
            }
        }
        let parameters = &mut scope.parameters;
        let has_mandatory = parameters.required > 0 || parameters.post > 0;
        let wants_several = has_mandatory && parameters.positional() > 1 || parameters.optional() > 1;
        parameters.spreads_array = scope.kind == UnitKind::Block && (wants_several || always_spreads);
    }
}

fn splat_of<'pr>(targets: &MultiTargetNode<'pr>) -> Option<Node<'pr>> {
    targets.rest().filter(|rest| rest.as_splat_node().is_some())
}

fn name_or(name: Option<ConstantId>, anonymous: &str) -> Symbol {
    name.map_or_else(|| Symbol::new(anonymous), intern)
}

fn name_of(parameter: &Node) -> Symbol {
    match_node!(parameter, {
        as_required_parameter_node(node) => intern(node.name()),
        as_optional_parameter_node(node) => intern(node.name()),
        as_rest_parameter_node(node) => name_or(node.name(), hidden::REST),
        as_required_keyword_parameter_node(node) => intern(node.name()),
        as_optional_keyword_parameter_node(node) => intern(node.name()),
        as_keyword_rest_parameter_node(node) => name_or(node.name(), hidden::KEYWORD_REST),
        as_block_parameter_node(node) => name_or(node.name(), hidden::BLOCK),
        _ => Symbol::new(hidden::DESTRUCTURED),
    })
}

/// Required keywords are listed before optional ones, as `Method#parameters` shows them.
fn keywords_of<'pr>(list: &ParametersNode<'pr>) -> Vec<Node<'pr>> {
    let mut keywords: Vec<_> = list.keywords().iter().collect();
    keywords.sort_by_key(|keyword| keyword.as_optional_keyword_parameter_node().is_some());
    keywords
}

fn declare_written(list: &ParametersNode, scope: &mut Scope, code: &mut Code) {
    let rest = list.rest().filter(|rest| rest.as_rest_parameter_node().is_some());
    let keywords = keywords_of(list);
    let parameters = &mut scope.parameters;
    parameters.required = code.count(list.requireds().len());
    if !list.optionals().is_empty() {
        parameters.optional_entries = (0..=list.optionals().len()).map(|_| code.assembler.label()).collect();
    }
    parameters.rest = rest.is_some();
    parameters.post = code.count(list.posts().len());
    parameters.keywords =
        keywords.iter().map(|node| node.as_required_keyword_parameter_node().is_some()).collect();

    let (requireds, optionals, posts) = (list.requireds(), list.optionals(), list.posts());
    for parameter in requireds.iter().chain(&optionals).chain(rest).chain(&posts).chain(keywords) {
        scope.declare(name_of(&parameter));
    }
    match list.keyword_rest() {
        None => {}
        Some(Node::NoKeywordsParameterNode { .. }) => scope.parameters.keyword_rest = KeywordRest::Forbidden,
        Some(Node::ForwardingParameterNode { .. }) => {
            for name in [hidden::REST, hidden::KEYWORD_REST, hidden::BLOCK] {
                scope.declare(Symbol::new(name));
            }
            let parameters = &mut scope.parameters;
            (parameters.rest, parameters.keyword_rest, parameters.block) =
                (true, KeywordRest::Collected, true);
        }
        Some(parameter) => {
            scope.declare(name_of(&parameter));
            scope.parameters.keyword_rest = KeywordRest::Collected;
        }
    }
    if let Some(parameter) = list.block() {
        scope.declare(name_of(&parameter));
        scope.parameters.block = true;
    }
}

impl Compiler<'_> {
    /// Compiles what runs between the binding of arguments and the body.
    pub fn prologue(&mut self, signature: &Signature) {
        match signature {
            Signature::Written(list) => {
                self.optional_defaults(list);
                self.keyword_defaults(list);
                self.destructure(list);
                self.block_parameter();
            }
            Signature::Loop(index) => self.loop_variables(index),
            Signature::None | Signature::Numbered(_) | Signature::It => {}
        }
        if self.scope().kind == UnitKind::Block {
            self.scope_mut().restart = Some(self.code.head_here());
        }
    }

    /// Adds the entry by which a yield of one array reaches a block's parameters without the binder.
    pub fn spread_entry(&mut self, start: Target) {
        let Scope { role, parameters, .. } = self.scope();
        let count = usize::from(parameters.required);
        let has_others = parameters.positional() > count || parameters.takes_keywords() || parameters.block;
        if !parameters.spreads_array || count < 2 || has_others || *role == Role::Lambda {
            return;
        }
        let label = self.code.assembler.label();
        self.scope_mut().parameters.spread_entry = Some(label);
        self.code.bind_entry(label);
        self.get(self.own_variable(0));
        self.write_parts(&Parts::of((0..count).map(|position| Place::Local(self.own_variable(position)))));
        self.code.jump(start);
    }

    fn optional_defaults(&mut self, list: &ParametersNode) {
        let entries = self.scope().parameters.optional_entries.clone();
        let mut optionals = list.optionals().iter().filter_map(|node| node.as_optional_parameter_node());
        for (position, entry) in (list.requireds().len()..).zip(entries) {
            self.code.bind_entry(entry);
            if let Some(optional) = optionals.next() {
                self.value(&optional.value());
                self.set(self.own_variable(position));
            }
        }
    }

    fn keyword_defaults(&mut self, list: &ParametersNode) {
        for (position, keyword) in (self.scope().parameters.positional()..).zip(keywords_of(list)) {
            let Some(keyword) = keyword.as_optional_keyword_parameter_node() else { continue };
            let (variable, given) = (self.own_variable(position), self.code.target());
            let index = Local(self.locate(variable).0);
            self.emit(Insn::Checkkeyword { index });
            self.code.branch(false, given);
            if !self.is_inert(&keyword.value()) || keyword.value().as_local_variable_read_node().is_some() {
                // The default may read its own variable, and must not see the absent marker there.
                self.emit(Insn::Putnil);
                self.set(variable);
            }
            self.value(&keyword.value());
            self.set(variable);
            self.code.bind(given);
        }
    }

    fn destructure(&mut self, list: &ParametersNode) {
        let first_post = self.scope().parameters.positional()
            - list.posts().len().min(self.scope().parameters.positional());
        for (position, parameter) in (0..).zip(&list.requireds()).chain((first_post..).zip(&list.posts())) {
            if parameter.as_multi_target_node().is_some() {
                self.assign_target(&parameter, |this| this.get(this.own_variable(position)));
            }
        }
    }

    fn block_parameter(&mut self) {
        let scope = self.scope();
        if scope.kind == UnitKind::Method && scope.parameters.block && scope.lazy_block.is_none() {
            let position = scope.parameters.block_position();
            self.emit(Insn::Getblockparam);
            self.set(self.own_variable(position));
        }
    }

    fn loop_variables(&mut self, index: &Node) {
        let Some(targets) = index.as_multi_target_node() else {
            return self.assign_target(index, |this| this.get(this.own_variable(0)));
        };
        for (position, target) in
            targets.lefts().iter().chain(splat_of(&targets)).chain(&targets.rights()).enumerate()
        {
            self.assign_target(&target, |this| this.get(this.own_variable(position)));
        }
    }
}
