//! Prints a plan as Rust statements, in terms of carriers alone: every pointer is a `*mut u8`.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};
use syn::Lifetime;

use super::names;
use crate::fuse::plan::*;
use crate::ir::*;

pub fn scalar(ty: Scalar) -> TokenStream {
    match ty {
        Scalar::Bool => quote!(bool),
        Scalar::Int(int) => names::ident(int.name),
        Scalar::Float => quote!(f64),
        Scalar::Pointer => quote!(*mut u8),
    }
}

/// A type as the guest's Rust code spells it.
pub fn guest_type(definitions: &Definitions, ty: &Type) -> TokenStream {
    match ty {
        Type::Pointer(target) => {
            let target = guest_type(definitions, target);
            quote!(*mut #target)
        }
        Type::Pc => quote!(::supergen::Pc),
        Type::Site => quote!(::supergen::Site),
        Type::Label => quote!(::supergen::Label),
        Type::Unit | Type::Never => quote!(()),
        _ => names::ident(&definitions.type_name(ty)),
    }
}

/// Converts a carrier to the guest's type.
pub fn to_guest(definitions: &Definitions, ty: &Type, carried: TokenStream) -> TokenStream {
    let guest = guest_type(definitions, ty);
    match (ty, ty.scalar().map(scalar)) {
        (Type::Pointer(_), _) => quote!(#carried as #guest),
        (Type::Opaque(..) | Type::Pc | Type::Site | Type::Label, Some(carrier)) => {
            quote!(::core::mem::transmute::<#carrier, #guest>(#carried))
        }
        _ => carried,
    }
}

/// Converts a value of the guest's type to its carrier.
pub fn from_guest(definitions: &Definitions, ty: &Type, value: TokenStream) -> TokenStream {
    match (ty, ty.scalar().map(scalar)) {
        (Type::Pointer(target), _) => {
            let target = guest_type(definitions, target);
            quote!(::core::convert::identity::<*const #target>(#value) as *mut u8)
        }
        (Type::Opaque(..) | Type::Pc | Type::Site | Type::Label, Some(carrier)) => {
            let guest = guest_type(definitions, ty);
            quote!(::core::mem::transmute::<#guest, #carrier>(#value))
        }
        _ => value,
    }
}

/// Converts a carrier to a `u64`, extending an integer by its sign.
pub fn to_word(ty: Scalar, carried: TokenStream) -> TokenStream {
    if ty == Scalar::Float { quote!(f64::to_bits(#carried)) } else { quote!((#carried) as u64) }
}

/// The inverse of [`to_word`].
pub fn from_word(ty: Scalar, word: TokenStream) -> TokenStream {
    let carrier = scalar(ty);
    match ty {
        Scalar::Bool => quote!((#word != 0)),
        Scalar::Float => quote!(f64::from_bits(#word)),
        _ => quote!((#word as #carrier)),
    }
}

/// The Rust item that gives an `extern const` its value.
pub fn constant_item(definitions: &Definitions, id: ConstantId) -> TokenStream {
    let constant = &definitions[id];
    let name = names::symbol(definitions, Symbol::Constant(id));
    let ty = constant.ty.scalar().map(scalar);
    let value: TokenStream = constant.rust.parse().expect("the parser accepted these tokens");
    quote!(pub const #name: #ty = unsafe { ::core::mem::transmute(#value) };)
}

pub fn body(definitions: &Definitions, plan: &Plan) -> TokenStream {
    Printer { definitions, plan }.block(Plan::ENTRY)
}

fn variable(variable: Variable) -> Ident {
    format_ident!("v{}", variable.0)
}

fn label(block: BlockId) -> Lifetime {
    Lifetime::new(&format!("'b{}", block.0), Span::call_site())
}

fn constant(ty: Scalar, bits: u64) -> TokenStream {
    let word = Literal::u64_suffixed(bits);
    match ty {
        Scalar::Bool => names::ident(if bits == 0 { "false" } else { "true" }),
        Scalar::Float => quote!(f64::from_bits(#word)),
        Scalar::Pointer => quote!((#word as *mut u8)),
        Scalar::Int(int) => {
            let value = int.value(bits);
            let digits: Literal = format!("{}{}", value.abs(), int.name).parse().expect("this is an integer");
            if value < 0 { quote!((-#digits)) } else { quote!(#digits) }
        }
    }
}

fn unary(operator: Unary, ty: Scalar, a: TokenStream) -> TokenStream {
    let (name, float) = (scalar(ty), ty == Scalar::Float);
    match operator {
        Unary::Negate if float => quote!(-#a),
        Unary::Negate => quote!(#name::wrapping_neg(#a)),
        Unary::Not => quote!(!#a),
        Unary::Abs if float => quote!(f64::abs(#a)),
        Unary::Abs => quote!(#name::wrapping_abs(#a)),
        Unary::Sqrt => quote!(f64::sqrt(#a)),
        Unary::Floor => quote!(f64::floor(#a)),
        Unary::Ceil => quote!(f64::ceil(#a)),
        Unary::ToBits => quote!(f64::to_bits(#a)),
        Unary::FromBits => quote!(f64::from_bits(#a)),
        Unary::Cast(target) => {
            let target = scalar(target);
            quote!(#a as #target)
        }
    }
}

fn binary(operator: Binary, ty: Scalar, a: TokenStream, b: TokenStream) -> TokenStream {
    let (name, float) = (scalar(ty), ty == Scalar::Float);
    match operator {
        Binary::Add if float => quote!(#a + #b),
        Binary::Subtract if float => quote!(#a - #b),
        Binary::Multiply if float => quote!(#a * #b),
        Binary::Divide if float => quote!(#a / #b),
        Binary::Remainder if float => quote!(#a % #b),
        Binary::Add => quote!(#name::wrapping_add(#a, #b)),
        Binary::Subtract => quote!(#name::wrapping_sub(#a, #b)),
        Binary::Multiply => quote!(#name::wrapping_mul(#a, #b)),
        Binary::Divide => quote!({ ::core::hint::assert_unchecked(#b != 0); #name::wrapping_div(#a, #b) }),
        Binary::Remainder => quote!({ ::core::hint::assert_unchecked(#b != 0); #name::wrapping_rem(#a, #b) }),
        Binary::And => quote!(#a & #b),
        Binary::Or => quote!(#a | #b),
        Binary::Xor => quote!(#a ^ #b),
        Binary::ShiftLeft => quote!(#name::wrapping_shl(#a, #b)),
        Binary::ShiftRight => quote!(#name::wrapping_shr(#a, #b)),
        Binary::RotateLeft => quote!(#name::rotate_left(#a, #b)),
        Binary::RotateRight => quote!(#name::rotate_right(#a, #b)),
        Binary::Min => quote!(#name::min(#a, #b)),
        Binary::Max => quote!(#name::max(#a, #b)),
        Binary::Equal => quote!(#a == #b),
        Binary::NotEqual => quote!(#a != #b),
        Binary::Less => quote!(#a < #b),
        Binary::LessEqual => quote!(#a <= #b),
        Binary::Greater => quote!(#a > #b),
        Binary::GreaterEqual => quote!(#a >= #b),
    }
}

struct Printer<'a> {
    definitions: &'a Definitions,
    plan: &'a Plan,
}

impl Printer<'_> {
    fn atom(&self, atom: Atom) -> TokenStream {
        match atom {
            Atom::Variable(id) => names::ident(&format!("v{}", id.0)),
            Atom::Constant(ty, bits) => constant(ty, bits),
            Atom::Symbol(symbol) => names::symbol(self.definitions, symbol),
            Atom::Parameter(Parameter::Pc) => quote!(pc),
            Atom::Parameter(Parameter::Sp) => quote!(sp),
            Atom::Parameter(Parameter::Fp) => quote!(fp),
            Atom::Parameter(Parameter::Vm) => quote!(vm),
            Atom::Parameter(Parameter::Top) => quote!(top),
            Atom::Parameter(Parameter::Cache) => quote!(cache),
            Atom::Parameter(Parameter::Operand(index, ty)) => from_word(ty, quote!(operand(#index))),
        }
    }

    fn address(&self, Address(base, offset): Address) -> TokenStream {
        let base = self.atom(base);
        if matches!(offset, Atom::Constant(_, 0)) {
            return base;
        }
        let offset = self.atom(offset);
        quote!(at(#base, #offset))
    }

    fn operation(&self, operation: Operation) -> TokenStream {
        match operation {
            Operation::Copy(a) => self.atom(a),
            Operation::Unary(operator, ty, a) => unary(operator, ty, self.atom(a)),
            Operation::Binary(operator, ty, a, b) => binary(operator, ty, self.atom(a), self.atom(b)),
            Operation::Overflows(operator, int, a, b) => {
                let (name, a, b) = (scalar(Scalar::Int(int)), self.atom(a), self.atom(b));
                match operator {
                    Binary::Add => quote!(#name::overflowing_add(#a, #b).1),
                    Binary::Subtract => quote!(#name::overflowing_sub(#a, #b).1),
                    _ => quote!(#name::overflowing_mul(#a, #b).1),
                }
            }
            Operation::Offset(address) => self.address(address),
            Operation::Load(ty, address) => {
                let (ty, address) = (scalar(ty), self.address(address));
                quote!(*(#address as *mut #ty))
            }
            Operation::LoadVolatile(ty, address) => {
                let (ty, address) = (scalar(ty), self.address(address));
                quote!(::core::ptr::read_volatile(#address as *mut #ty))
            }
            Operation::Holds(AssumptionId(number), site) => {
                let site = self.atom(site);
                quote!(services(vm).holds_at(#site, #number))
            }
        }
    }

    fn block(&self, block: BlockId) -> TokenStream {
        self.plan.blocks[block.0].iter().map(|step| self.step(step)).collect()
    }

    fn call(&self, callee: TokenStream, arguments: &[Atom]) -> TokenStream {
        let arguments = arguments.iter().map(|argument| self.atom(*argument));
        quote!(#callee(vm #(, #arguments)*))
    }

    fn step(&self, step: &Step) -> TokenStream {
        match step {
            Step::Let(id, operation) => {
                let (name, value) = (variable(*id), self.operation(*operation));
                quote!(let #name = #value;)
            }
            Step::Declare(id) => {
                let (name, ty) = (variable(*id), scalar(self.plan.variables[id.0]));
                quote!(let mut #name: #ty;)
            }
            Step::Assign(id, value) => {
                let (name, value) = (variable(*id), self.atom(*value));
                quote!(#name = #value;)
            }
            Step::Store(ty, address, value) => {
                let (ty, address, value) = (scalar(*ty), self.address(*address), self.atom(*value));
                quote!(*(#address as *mut #ty) = #value;)
            }
            Step::Call(result, function, arguments) => {
                let function = &self.definitions[*function];
                let call = self.call(names::call(function), arguments);
                match (result.map(variable), function.effects.raises) {
                    (Some(name), true) => quote!(let Some(#name) = #call else { return resume(vm) };),
                    (None, true) => quote!(let Some(()) = #call else { return resume(vm) };),
                    (Some(name), false) => quote!(let #name = #call;),
                    (None, false) => quote!(#call;),
                }
            }
            Step::Save(registers) => {
                let call = self.call(quote!(save), &[registers.pc, registers.sp, registers.fp]);
                quote!(#call;)
            }
            Step::If(condition, then, otherwise) => {
                let (condition, then, otherwise) =
                    (self.atom(*condition), self.block(*then), self.block(*otherwise));
                match (then.is_empty(), otherwise.is_empty()) {
                    (_, true) => quote!(if #condition { #then }),
                    (true, _) => quote!(if !#condition { #otherwise }),
                    _ => quote!(if #condition { #then } else { #otherwise }),
                }
            }
            Step::Cold => quote!(cold_path();),
            Step::Attempt(block) => {
                let (label, body) = (label(*block), self.block(*block));
                quote!(#label: { #body })
            }
            Step::Guard(condition, wanted, block) => {
                let (not, condition, label) =
                    (wanted.then(|| quote!(!)), self.atom(*condition), label(*block));
                quote!(if #not #condition { break #label; })
            }
            Step::Loop(block) => {
                let (label, body) = (label(*block), self.block(*block));
                quote!(#label: loop { #body })
            }
            Step::Barrier => quote!(barrier();),
            Step::Break(block) => {
                let label = label(*block);
                quote!(break #label;)
            }
            Step::Continue(block) => {
                let label = label(*block);
                quote!(continue #label;)
            }
            Step::Jump(target, registers) => {
                let handler = match target {
                    Target::Dispatch => quote!(dispatch),
                    Target::Miss(opcode) => names::miss(&self.definitions[*opcode]),
                    Target::SideExit(exit) => names::side_exit(self.definitions, exit),
                };
                let [pc, sp, fp] = [registers.pc, registers.sp, registers.fp].map(|atom| self.atom(atom));
                let top = registers.top.map(|top| self.atom(top)).into_iter();
                quote!(return #handler(#pc, #sp, #fp, vm #(, #top)*);)
            }
            Step::Transfer(function, arguments) => {
                let call = self.call(names::transfer(&self.definitions[*function]), arguments);
                quote!(return #call;)
            }
            Step::Halt => quote!(return halt(vm);),
            Step::Return(value) => {
                let value = self.atom(*value);
                quote!(return #value;)
            }
        }
    }
}
