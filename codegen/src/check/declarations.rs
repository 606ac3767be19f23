//! Checks every item but instructions. Types come first, then signatures, then bodies, so the order
//! of items does not matter.

use super::scope::Scope;
use super::*;
use crate::syntax::tree::{ItemKind, Returns};

/// The engine keeps one flag for each.
const MAX_ASSUMPTIONS: usize = 256;
/// What the stub behind a `cold` call passes on.
const MAX_COLD_ARGUMENTS: usize = 6;
const EFFECTS: [&str; 7] = ["allocates", "writes", "raises", "reenters", "transfers", "cold", "inline"];

/// A function whose signature is known and whose body is still to be checked.
struct Pending<'t> {
    id: FunctionId,
    parameters: Vec<&'t Name>,
    body: &'t tree::Expr,
    /// Whether the body is a place, whose address the function gives.
    addresses: bool,
}

impl Checker {
    pub(super) fn declare(&mut self, items: &[Item]) {
        items.iter().for_each(|item| self.declare_type(item));
        self.machine(items);
        let mut pending = Vec::new();
        items.iter().for_each(|item| self.signature(item, &mut pending));
        // The type of a slot is inferred from its place, and other bodies need it.
        pending.sort_by_key(|function| !function.addresses);
        for Pending { id, parameters, body, addresses } in pending {
            let function = &self.definitions[id];
            let (types, result) = (function.parameters.clone(), function.body.expr.ty.clone());
            let mut scope = Scope::new(self, None);
            for (name, ty) in parameters.into_iter().zip(types) {
                scope.local(name, ty, false);
            }
            let expr = if addresses { scope.slot_address(body) } else { scope.expect(body, &result) };
            let ty = if addresses { expr.ty.clone() } else { result };
            let body = scope.finish(Expr { span: expr.span, kind: ExprKind::Block(vec![expr]), ty });
            self.definitions.functions[id.0].body = body;
        }
    }

    fn declare_type(&mut self, item: &Item) {
        let ty = match &item.kind {
            ItemKind::Struct(_) => Type::Struct(self.new_struct(&item.name)),
            ItemKind::Opaque(carrier) => {
                match Int::ALL.into_iter().find(|int| carrier.pointers == 0 && int.name == carrier.name.text)
                {
                    Some(int) => {
                        self.usable_in_rust(&item.name, &item.name.text);
                        self.definitions.opaques.push(item.name.text.clone());
                        Type::Opaque(OpaqueId(self.definitions.opaques.len() - 1), int)
                    }
                    None => {
                        let error = Diagnostic::new(carrier.span, "the carrier of a type must be an integer");
                        self.report(error.help("name the integer type that has the Rust type's size"));
                        Type::Unknown
                    }
                }
            }
            _ => return,
        };
        if built_in_types().any(|(name, _)| name == item.name.text) {
            self.report(Diagnostic::new(item.name.span, format!("`{}` is a built-in type", item.name.text)));
        }
        self.types.define(&item.name, ty, &mut self.errors);
    }

    fn new_struct(&mut self, name: &Name) -> StructId {
        self.usable_in_rust(name, &name.text);
        self.definitions.structs.push(Struct { name: name.text.clone(), fields: Vec::new() });
        StructId(self.definitions.structs.len() - 1)
    }

    fn machine(&mut self, items: &[Item]) {
        let mut machines = items.iter().filter_map(|item| match &item.kind {
            ItemKind::Machine(entries) => Some((&item.name, entries)),
            _ => None,
        });
        let Some((name, entries)) = machines.next() else {
            let span = items.first().map(|item| item.name.span).unwrap_or_default();
            let error = Diagnostic::new(span, "the definitions declare no machine");
            self.report(error.help("add `machine Vm { value: Value }`, with your own Rust types"));
            self.definitions.structs.push(Struct { name: "Vm".into(), fields: Vec::new() });
            return;
        };
        for (second, _) in machines {
            self.report(
                Diagnostic::new(second.span, "there can be only one machine").related(name.span, "the first"),
            );
        }
        let vm = match self.types.get(&name.text) {
            Some(Type::Struct(id)) => id,
            _ => {
                let id = self.new_struct(name);
                self.types.define(name, Type::Struct(id), &mut self.errors);
                id
            }
        };
        self.distinct(entries.iter().map(|entry| &entry.name));
        let (mut value, mut frame) = (None, None);
        for entry in entries {
            match entry.name.text.as_str() {
                "value" => value = Some(self.value_type(&entry.ty)),
                "frame" => frame = Some(self.any_type(&entry.ty)),
                other => self.report(
                    Diagnostic::new(entry.name.span, format!("a machine has no `{other}`"))
                        .help("it has a `value`, and may have a `frame`"),
                ),
            }
        }
        let value = value.unwrap_or_else(|| {
            let error = Diagnostic::new(name.span, "the machine has no `value`");
            self.report(error.help("name the type that the stack holds, as in `value: Value`"));
            Type::Unknown
        });
        self.definitions.machine = Machine { vm, frame: frame.unwrap_or_else(|| value.clone()), value };
    }

    fn signature<'t>(&mut self, item: &'t Item, pending: &mut Vec<Pending<'t>>) {
        let name = item.name.text.clone();
        let global = match &item.kind {
            ItemKind::Machine(_) | ItemKind::Opaque(_) | ItemKind::Instruction(_) | ItemKind::Rule(_) => {
                return;
            }
            ItemKind::Struct(fields) => return self.fields(&item.name, fields),
            ItemKind::Assumption => return self.assumption(item),
            ItemKind::Constant(ty, body) => {
                let result = self.value_type(ty);
                Global::Constant(self.function(name, Vec::new(), result, body, pending))
            }
            ItemKind::ExternConstant(ty, rust) => {
                let ty = self.value_type(ty);
                self.definitions.constants.push(Constant { name, ty, rust: rust.clone() });
                Global::ExternConstant(ConstantId(self.definitions.constants.len() - 1))
            }
            ItemKind::Function(signature, body) => {
                if let Some(Name { text, span }) = &signature.receiver {
                    let error = Diagnostic::new(*span, format!("only an `extern fn` takes `{text}`"));
                    self.report(error.help("a `fn` is inlined, and can use `vm` without being given it"));
                }
                let (parameters, result) = self.parameters_and_result(signature);
                let names = signature.parameters.iter().map(|parameter| &parameter.name);
                Global::Function(self.function(name, names.zip(parameters).collect(), result, body, pending))
            }
            ItemKind::Extern(signature, effects) => {
                Global::Extern(self.extern_function(item, signature, effects))
            }
            ItemKind::Repr(payload, parts) => Global::Repr(self.repr(&item.name, payload, parts, pending)),
            ItemKind::Slots(index, place) => {
                let parameters = vec![(&index.name, self.value_type(&index.ty))];
                let address = self.function(name.clone(), parameters, Type::Unknown, place, pending);
                pending.last_mut().into_iter().for_each(|function| function.addresses = true);
                self.definitions.slots.push(Slots { name, address });
                Global::Slots(SlotsId(self.definitions.slots.len() - 1))
            }
        };
        self.globals.define(&item.name, global, &mut self.errors);
    }

    fn assumption(&mut self, item: &Item) {
        let id = AssumptionId(self.definitions.assumptions.len());
        if id.0 == MAX_ASSUMPTIONS {
            let error = Diagnostic::new(item.name.span, format!("more than {MAX_ASSUMPTIONS} assumptions"));
            self.report(error.help("for facts that come in numbers, watch a key from a refill"));
        }
        self.usable_in_rust(&item.name, &item.name.text);
        self.definitions
            .assumptions
            .push(Assumption { name: item.name.text.clone(), docs: item.docs.clone() });
        self.assumptions.define(&item.name, id, &mut self.errors);
    }

    fn fields(&mut self, name: &Name, fields: &[tree::Field]) {
        self.distinct(fields.iter().map(|field| &field.name));
        for field in fields {
            self.usable_in_rust(&field.name, &field.name.text);
            let ty = match self.any_type(&field.ty) {
                Type::Label => self.value_type(&field.ty),
                ty => ty,
            };
            if let Some(Type::Struct(id)) = self.types.get(&name.text) {
                let (array, stability) = (field.array, field.stability);
                self.definitions.structs[id.0].fields.push(Field {
                    name: field.name.text.clone(),
                    ty,
                    array,
                    stability,
                });
            }
        }
    }

    fn parameters_and_result(&mut self, signature: &tree::Signature) -> (Vec<Type>, Type) {
        self.distinct(signature.parameters.iter().map(|parameter| &parameter.name));
        let parameters =
            signature.parameters.iter().map(|parameter| self.value_type(&parameter.ty)).collect();
        let result = match &signature.result {
            Returns::Nothing => Type::Unit,
            Returns::Never => Type::Never,
            Returns::Value(ty) => self.value_type(ty),
        };
        (parameters, result)
    }

    /// Adds a function whose body, for now, has only its type.
    fn function<'t>(
        &mut self,
        name: String,
        parameters: Vec<(&'t Name, Type)>,
        result: Type,
        body: &'t tree::Expr,
        pending: &mut Vec<Pending<'t>>,
    ) -> FunctionId {
        let id = FunctionId(self.definitions.functions.len());
        let (names, parameters) = parameters.into_iter().unzip();
        pending.push(Pending { id, parameters: names, body, addresses: false });
        let body =
            Body { locals: 0, expr: Expr { kind: ExprKind::Block(Vec::new()), ty: result, span: body.span } };
        self.definitions.functions.push(Function { name, parameters, body, traits: Traits::default() });
        id
    }

    fn extern_function(&mut self, item: &Item, signature: &tree::Signature, words: &[Name]) -> ExternId {
        self.usable_in_rust(&item.name, &item.name.text);
        let (parameters, result) = self.parameters_and_result(signature);
        for word in words.iter().filter(|word| !EFFECTS.contains(&word.text.as_str())) {
            let error = Diagnostic::new(word.span, format!("unknown effect `{}`", word.text));
            self.report(
                error
                    .help(format!("the effects are `{}`", EFFECTS.join("`, `")))
                    .suggest(&word.text, EFFECTS),
            );
        }
        let [allocates, writes, raises, reenters, transfers, cold, inline] =
            EFFECTS.map(|effect| words.iter().any(|word| word.text == effect));
        let effects = Effects { allocates, writes, raises, reenters, transfers, cold, inline };
        let [takes_vm, takes_pool] =
            ["vm", "pool"].map(|word| signature.receiver.as_ref().is_some_and(|name| name.text == word));
        let mistake = if result == Type::Never || transfers && result != Type::Unit {
            Some(("an extern that transfers has no result", "it sets the engine's registers, and returns"))
        } else if (cold || inline) && (effects.saves_registers() || cold && inline) {
            Some((
                "these effects do not go together",
                "`cold` or `inline` may join `allocates` and `writes` only",
            ))
        } else if takes_pool && !words.is_empty() {
            Some((
                "an extern that takes `pool` has no effects to declare",
                "it runs while code is optimized, not while it runs",
            ))
        } else if cold && parameters.len() + usize::from(takes_vm) > MAX_COLD_ARGUMENTS {
            Some(("a `cold` extern takes at most six arguments", "`vm` counts as one"))
        } else {
            None
        };
        if let Some((message, help)) = mistake {
            self.report(Diagnostic::new(item.name.span, message).help(help));
        }
        self.definitions.externs.push(Extern {
            name: item.name.text.clone(),
            takes_vm,
            takes_pool,
            parameters,
            result,
            effects,
        });
        ExternId(self.definitions.externs.len() - 1)
    }

    fn repr<'t>(
        &mut self,
        name: &Name,
        payload: &tree::Type,
        parts: &'t [tree::ReprPart],
        pending: &mut Vec<Pending<'t>>,
    ) -> ReprId {
        const HELP: &str = "a repr has `test(v) = ...`, `unbox(v) = ...` and `box(x) = ...`";
        let (payload, value) = (self.value_type(payload), self.definitions.machine.value.clone());
        let expected =
            [("test", &value, &Type::Bool), ("unbox", &value, &payload), ("box", &payload, &value)];
        self.distinct(parts.iter().map(|part| &part.name));
        for part in parts.iter().filter(|part| expected.iter().all(|(word, ..)| part.name.text != *word)) {
            self.report(
                Diagnostic::new(part.name.span, format!("a repr has no `{}`", part.name.text)).help(HELP),
            );
        }
        let [test, unbox, make] = expected.map(|(word, parameter, result)| {
            let title = format!("{}::{word}", name.text);
            if let Some(part) = parts.iter().find(|part| part.name.text == word) {
                let parameters = vec![(&part.parameter, parameter.clone())];
                return self.function(title, parameters, result.clone(), &part.body, pending);
            }
            self.report(Diagnostic::new(name.span, format!("`{}` lacks `{word}`", name.text)).help(HELP));
            let expr = Expr { kind: ExprKind::Block(Vec::new()), ty: Type::Unknown, span: name.span };
            let (parameters, body) = (Vec::new(), Body { locals: 0, expr });
            self.definitions.functions.push(Function {
                name: title,
                parameters,
                body,
                traits: Traits::default(),
            });
            FunctionId(self.definitions.functions.len() - 1)
        });
        self.definitions.reprs.push(Repr { name: name.text.clone(), payload, test, unbox, make });
        ReprId(self.definitions.reprs.len() - 1)
    }

    /// Works out the traits of every function, callees first. False if any is recursive.
    pub(super) fn summarise_functions(&mut self) -> bool {
        let mut done = vec![false; self.definitions.functions.len()];
        (0..done.len()).all(|id| self.summarise(FunctionId(id), &mut Vec::new(), &mut done))
    }

    fn summarise(&mut self, id: FunctionId, callers: &mut Vec<FunctionId>, done: &mut [bool]) -> bool {
        if done[id.0] {
            return true;
        }
        let definitions = &self.definitions;
        let mut calls = Vec::new();
        definitions[id].body.expr.walk(&mut |expr| {
            let callees = match &expr.kind {
                ExprKind::Call(callee, _) => vec![*callee],
                ExprKind::Box(repr, _) => vec![definitions[*repr].make],
                ExprKind::Unbox(repr, _) => vec![definitions[*repr].test, definitions[*repr].unbox],
                ExprKind::Read(Place::Slot(slots, _)) | ExprKind::Assign(Place::Slot(slots, _), _) => {
                    vec![definitions[*slots].address]
                }
                _ => Vec::new(),
            };
            calls.extend(callees.into_iter().map(|callee| (callee, expr.span)));
        });
        callers.push(id);
        for (callee, span) in calls {
            if callers.contains(&callee) {
                let error =
                    Diagnostic::new(span, format!("`{}` is recursive", self.definitions[callee].name));
                self.report(error.help("every `fn` is inlined; use a loop, or an `extern fn`"));
                return false;
            }
            if !self.summarise(callee, callers, done) {
                return false;
            }
        }
        callers.pop();
        self.definitions.functions[id.0].traits = self.definitions.traits(&self.definitions[id].body.expr);
        done[id.0] = true;
        true
    }

    /// Constants, reprs and slots are evaluated whenever the fuser likes, so they may do little.
    pub(super) fn restrict_functions(&mut self) {
        let definitions = &self.definitions;
        let mut restrict = |id: FunctionId, allowed: Traits, rule: &str| {
            let function = &definitions[id];
            let mut all = allowed;
            all |= function.traits;
            if all != allowed || flow::may_leave(definitions, &function.body.expr) {
                let error =
                    Diagnostic::new(function.body.expr.span, format!("`{}` does too much", function.name));
                self.errors.push(error.help(rule));
            }
        };
        let reading = Traits { memory: true, machine: true, unstable: true, ..Traits::default() };
        for (global, _) in self.globals.0.values() {
            match *global {
                Global::Constant(id) => {
                    restrict(id, Traits::default(), "a constant is computed from constants")
                }
                Global::Slots(id) => {
                    restrict(
                        definitions[id].address,
                        reading,
                        "a slot's place may only read memory, `vm` and `fp`",
                    );
                }
                Global::Repr(id) => {
                    let rule =
                        "`test` and `unbox` hold no guards or effects, and do not use the stack or slots";
                    restrict(definitions[id].test, reading, rule);
                    restrict(definitions[id].unbox, reading, rule);
                    let rule = "`box` may allocate, but cannot fail, raise, or use the stack or slots";
                    restrict(definitions[id].make, Traits { effects: true, ..reading }, rule);
                }
                _ => {}
            }
        }
    }
}
