//! The jump tables of `case` expressions whose clauses are all literals.

use hashbrown::HashMap;
use supergen::Pc;
use superrb_bytecode::{CaseId, Literal};

use crate::{ClassId, Iseq, Str, Value, Vm};

/// Integer keys get an array of targets if at least one in this many of its entries is a clause.
const SPARSEST: u64 = 8;

pub(crate) struct CaseTargets {
    immediates: HashMap<Value, Pc>,
    strings: HashMap<Box<[u8]>, Pc>,
    otherwise: Pc,
    /// The targets of the integers from `lowest` up. Empty if they are too far apart.
    pub dense: Box<[Pc]>,
    pub lowest: i64,
}

impl CaseTargets {
    /// Where `key` goes, or `None` if only calling `===` can tell.
    #[inline]
    pub fn target(&self, vm: &Vm, key: Value) -> Option<Pc> {
        let found = match key.cast::<Str>() {
            Some(string) if vm.class_id_of(key) == ClassId::STRING && string.is_ascii(vm) => {
                self.strings.get(string.bytes(vm))
            }
            _ if key.is_heap() || key.as_float().is_some() => return None,
            _ => self.immediates.get(&key),
        };
        Some(found.copied().unwrap_or(self.otherwise))
    }
}

impl Iseq {
    pub(crate) fn case_targets<'a>(self, vm: &Vm, id: CaseId) -> &'a CaseTargets {
        self.loaded(vm).case_tables[id.0 as usize].get_or_init(|| {
            let (table, code) = (&self.unit().case_tables[id.0 as usize], self.code(vm));
            let (mut immediates, mut strings) = (HashMap::new(), HashMap::new());
            for (key, label) in table.clauses.iter().rev() {
                let target = code.pc_of(*label);
                match key {
                    Literal::String(bytes, _) => strings.insert(bytes.clone(), target),
                    Literal::Integer(n) => {
                        Value::try_fixnum(*n).and_then(|key| immediates.insert(key, target))
                    }
                    Literal::Symbol(name) => immediates.insert(Value::from(*name), target),
                    Literal::Boolean(which) => immediates.insert(Value::from(*which), target),
                    Literal::Nil => immediates.insert(Value::NIL, target),
                    _ => None,
                };
            }
            let otherwise = code.pc_of(table.otherwise);
            let integers = || immediates.keys().filter_map(|key: &Value| key.as_fixnum());
            let (lowest, highest) = (integers().min().unwrap_or(0), integers().max().unwrap_or(-1));
            let is_dense = highest.abs_diff(lowest) < SPARSEST * integers().count() as u64;
            let target_of = |n| immediates.get(&vm.integer(n)).copied().unwrap_or(otherwise);
            let dense = if is_dense { (lowest..=highest).map(target_of).collect() } else { Box::default() };
            CaseTargets { immediates, strings, otherwise, dense, lowest }
        })
    }
}
