//! The receiver and arguments of a call, as they lie on the VM stack.

use superrb_bytecode::Call;

use crate::{Array, Hash, Result, Symbol, Value, Vm};

/// How a call passes keywords, after its positional arguments.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Passed {
    Nothing,
    /// A value for each name. The caller's unit, which is running, owns the names.
    Named(&'static [Symbol]),
    /// One hash, which must not be changed, and which may be empty.
    Hash,
}

/// A call in progress. Its receiver and `count` arguments are the top of the stack.
#[derive(Clone, Copy)]
pub(crate) struct CallShape {
    pub base: *mut Value,
    pub count: usize,
    pub keywords: Passed,
}

impl CallShape {
    #[inline(always)]
    pub fn from_rust(base: *mut Value, count: usize, keywords: bool) -> Self {
        Self { base, count, keywords: if keywords && count > 0 { Passed::Hash } else { Passed::Nothing } }
    }

    /// The top `argc` values, as positional arguments.
    #[inline(always)]
    pub fn positional(vm: &Vm, argc: u16) -> Self {
        Self::from_rust(vm.sp().wrapping_sub(usize::from(argc) + 1), argc.into(), false)
    }

    /// The call that an instruction makes, with any splat spread out on the stack.
    #[inline(always)]
    pub fn of_instruction(vm: &mut Vm, argc: u16, call: Call) -> Result<Self> {
        let mut shape = Self::positional(vm, argc);
        if call.has(Call::NEEDS_BINDING) {
            shape.unpack(vm, call)?;
        }
        Ok(shape)
    }

    #[inline(always)]
    fn unpack(&mut self, vm: &mut Vm, call: Call) -> Result<()> {
        if let Some(list) = call.keywords() {
            self.keywords = Passed::Named(&vm.running_iseq().unit().keyword_lists[list]);
        } else if call.has(Call::KEYWORD_SPLAT) {
            self.keywords = Passed::Hash;
            if let Some(keywords) = self.last().filter(|last| !last.is_nil()) {
                let hash = vm.convert::<Hash>(keywords)?;
                self.arguments()[self.count - 1] = *hash;
            }
        }
        if call.has(Call::SPLAT) {
            let array = self.arguments()[0].cast::<Array>().expect("the compiler passes a splat as an array");
            self.spread(vm, array)?;
            if self.keywords == Passed::Nothing
                && self.last().and_then(Value::cast).is_some_and(Hash::is_keywords)
            {
                self.keywords = Passed::Hash;
            }
        }
        Ok(())
    }

    /// Replaces the first argument with the elements of `array`.
    #[inline(always)]
    pub fn spread(&mut self, vm: &mut Vm, array: Array) -> Result<()> {
        self.reshape_front(vm, 1, array.len())?;
        self.arguments().iter_mut().zip(array.as_slice(vm)).for_each(|(slot, &element)| *slot = element);
        Ok(())
    }

    /// Removes the first argument, of which there is one.
    #[inline(always)]
    pub fn drop_first(&mut self, vm: &mut Vm) {
        // SAFETY: the arguments are on the stack. Volatile keeps a few moves from becoming a call.
        (1..self.count)
            .for_each(|index| unsafe { self.base.add(index).write_volatile(*self.base.add(index + 1)) });
        self.resize(vm, self.count - 1);
    }

    /// Replaces the first `removed` arguments with `added` that the caller must then write.
    #[inline(always)]
    pub fn reshape_front(&mut self, vm: &mut Vm, removed: usize, added: usize) -> Result<()> {
        let kept = self.count - removed;
        vm.check_stack(self.base, 1 + added + kept)?;
        if kept > 0 {
            // SAFETY: the stack has room, as just checked.
            unsafe { self.base.add(1 + added).copy_from(self.base.add(1 + removed), kept) };
        }
        self.resize(vm, added + kept);
        Ok(())
    }

    #[inline(always)]
    fn resize(&mut self, vm: &mut Vm, count: usize) {
        self.count = count;
        vm.set_sp(self.base.wrapping_add(1 + count));
    }

    #[inline(always)]
    pub fn receiver(self) -> Value {
        // SAFETY: the receiver is on the stack.
        unsafe { *self.base }
    }

    #[inline(always)]
    pub fn set_receiver(self, receiver: Value) {
        // SAFETY: the receiver is on the stack.
        unsafe { self.base.write(receiver) }
    }

    #[inline(always)]
    pub fn arguments<'a>(self) -> &'a mut [Value] {
        // SAFETY: the arguments are on the stack, and belong to this call alone.
        unsafe { std::slice::from_raw_parts_mut(self.base.add(1), self.count) }
    }

    #[inline(always)]
    pub fn last(self) -> Option<Value> {
        self.arguments().last().copied()
    }

    /// How many arguments come before the keywords.
    #[inline(always)]
    pub fn positional_count(self) -> usize {
        match self.keywords {
            Passed::Nothing => self.count,
            Passed::Named(names) => self.count - names.len(),
            Passed::Hash => self.count - 1,
        }
    }

    /// Turns the keywords into a last argument, a hash of the callee's own. Says whether there were any.
    #[inline(always)]
    pub fn pack_keywords(&mut self, vm: &mut Vm) -> Result<bool> {
        if self.keywords == Passed::Nothing { Ok(false) } else { self.pack(vm) }
    }

    fn pack(&mut self, vm: &mut Vm) -> Result<bool> {
        let first = self.positional_count();
        let hash = match std::mem::replace(&mut self.keywords, Passed::Nothing) {
            Passed::Named(names) => {
                let hash = Hash::with_capacity(vm, names.len());
                for (&name, &value) in names.iter().zip(&self.arguments()[first..]) {
                    hash.insert(vm, name.into(), value)?;
                }
                Some(hash)
            }
            _ => self
                .last()
                .and_then(Value::cast::<Hash>)
                .filter(|hash| !hash.is_empty())
                .map(|hash| hash.copy(vm)),
        };
        hash.inspect(|hash| self.arguments()[first] = **hash);
        self.resize(vm, first + usize::from(hash.is_some()));
        Ok(hash.is_some())
    }

    /// Ends the call with `result`.
    #[inline(always)]
    pub fn complete(self, vm: &mut Vm, result: Value) -> Result<()> {
        // SAFETY: the receiver is on the caller's operand stack.
        unsafe { vm.complete(self.base, result) };
        Ok(())
    }
}
