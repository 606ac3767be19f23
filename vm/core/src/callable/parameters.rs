//! What reflection says of parameters: `arity`, `parameters`, and the list in `Method#inspect`.

use superrb_bytecode::KeywordRest;
use superrb_runtime::{Array, Iseq, Symbol, Vm};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Required,
    Optional,
    Rest,
    RequiredKeyword,
    Keyword,
    KeywordRest,
    NoKeywords,
    Block,
}

/// The parameters of a method or a block, each with its name if it has one.
pub(super) struct Signature(Vec<(Kind, Option<Symbol>)>);

impl Signature {
    /// Of a built-in method, which tells only whether it takes a fixed number of arguments.
    pub fn built_in(fixed: Option<usize>) -> Self {
        Self(fixed.map_or(vec![(Kind::Rest, None)], |count| vec![(Kind::Required, None); count]))
    }

    pub fn of_symbol_proc() -> Self {
        Self(vec![(Kind::Required, None), (Kind::Rest, None)])
    }

    pub fn of_code(iseq: Iseq) -> Self {
        let (unit, parameters) = (iseq.unit(), &iseq.unit().parameters);
        if unit.sealed {
            let is_fixed =
                parameters.positional() == usize::from(parameters.required) && !parameters.takes_keywords();
            return Self::built_in(is_fixed.then_some(parameters.positional()));
        }
        let repeat = std::iter::repeat_n::<Kind>;
        let kinds = repeat(Kind::Required, parameters.required.into())
            .chain(repeat(Kind::Optional, parameters.optional()))
            .chain(parameters.rest.then_some(Kind::Rest))
            .chain(repeat(Kind::Required, parameters.post.into()))
            .chain(
                parameters
                    .keywords
                    .iter()
                    .map(|&required| if required { Kind::RequiredKeyword } else { Kind::Keyword }),
            )
            .chain((parameters.keyword_rest == KeywordRest::Collected).then_some(Kind::KeywordRest))
            .chain(parameters.block.then_some(Kind::Block));
        let names = unit.locals.iter().map(|&name| Some(name).filter(|name| !name.bytes().starts_with(b"%")));
        let mut list: Vec<_> = kinds.zip(names).collect();
        let before_block = list.len() - usize::from(parameters.block);
        if parameters.keyword_rest == KeywordRest::Forbidden {
            list.insert(before_block, (Kind::NoKeywords, None));
        } else if iseq.is_ruby2_keywords() {
            list.insert(before_block, (Kind::KeywordRest, Some(Symbol::new("**"))));
        }
        Self(list)
    }

    fn count(&self, wanted: Kind) -> i32 {
        self.0.iter().filter(|(kind, _)| *kind == wanted).count() as i32
    }

    /// A block that is not `strict` counts as variadic only if it has a rest parameter, or both
    /// required and optional ones.
    pub fn arity(&self, strict: bool) -> i32 {
        let has = |kind| self.count(kind) > 0;
        let least = self.count(Kind::Required) + i32::from(has(Kind::RequiredKeyword));
        let optional_keywords = !has(Kind::RequiredKeyword) && (has(Kind::Keyword) || has(Kind::KeywordRest));
        let is_variadic = has(Kind::Rest) || strict && (has(Kind::Optional) || optional_keywords);
        if is_variadic { -least - 1 } else { least }
    }

    pub fn to_array(&self, vm: &Vm, strict: bool) -> Array {
        let describe = |&(kind, name): &(Kind, Option<Symbol>)| {
            let kind = match kind {
                Kind::Required if strict => "req",
                Kind::Required | Kind::Optional => "opt",
                Kind::Rest => "rest",
                Kind::RequiredKeyword => "keyreq",
                Kind::Keyword => "key",
                Kind::KeywordRest => "keyrest",
                Kind::NoKeywords => "nokey",
                Kind::Block => "block",
            };
            Array::collect(vm, std::iter::once(Symbol::new(kind)).chain(name))
        };
        Array::collect(vm, self.0.iter().map(describe))
    }

    pub fn to_text(&self) -> String {
        let describe = |&(kind, name): &(Kind, Option<Symbol>)| {
            let name = name.map(|name| name.to_string()).unwrap_or_default();
            let name = name.trim_start_matches(['*', '&']);
            match kind {
                Kind::Required if name.is_empty() => "_".into(),
                Kind::Required => name.into(),
                Kind::Optional => format!("{name}=..."),
                Kind::Rest => format!("*{name}"),
                Kind::RequiredKeyword => format!("{name}:"),
                Kind::Keyword => format!("{name}: ..."),
                Kind::KeywordRest => format!("**{name}"),
                Kind::NoKeywords => "**nil".into(),
                Kind::Block => format!("&{name}"),
            }
        };
        let text = self.0.iter().map(describe).collect::<Vec<String>>().join(", ");
        text.strip_suffix("*, **, &").map_or_else(|| text.clone(), |leading| format!("{leading}..."))
    }
}

/// Marks the code as `ruby2_keywords` does, if its parameters allow that.
pub(crate) fn mark_ruby2_keywords(iseq: Iseq) -> bool {
    let parameters = &iseq.unit().parameters;
    let suits = parameters.rest && parameters.post == 0 && !parameters.takes_keywords();
    if suits {
        iseq.set_ruby2_keywords();
    }
    suits
}
