//! `Random`: the Mersenne Twister, seeded and drawn from as in CRuby, so a seed gives the same numbers.

use std::hash::{BuildHasher, RandomState};

use dashu_int::ops::UnsignedAbs;
use dashu_int::{IBig, UBig};
use rand_mt::Mt;
use superrb_runtime::{
    Array, ClassId, Encoding, Native, NativeData, Result, Str, Tracer, Value, Vm, raise, symbol,
};

#[derive(Clone, PartialEq)]
struct Generator {
    seed: IBig,
    twister: Mt,
}

impl NativeData for Generator {
    fn type_name() -> &'static str {
        "Random"
    }

    fn trace(&self, _: &mut Tracer) {}
}

impl Default for Generator {
    fn default() -> Self {
        Self::new(fresh_seed())
    }
}

fn fresh_seed() -> IBig {
    let word = |salt: u8| u128::from(RandomState::new().hash_one(salt));
    (word(0) << 64 | word(1)).into()
}

/// The 32-bit words of `n`, least significant first.
fn words(n: &UBig) -> Vec<u32> {
    let mut bytes = n.to_le_bytes().into_vec();
    bytes.resize(bytes.len().max(1).next_multiple_of(4), 0);
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

impl Generator {
    fn new(seed: IBig) -> Self {
        let twister = match words(&(&seed).unsigned_abs())[..] {
            [word] => Mt::new(word),
            ref key => Mt::new_with_key(key.iter().copied()),
        };
        Self { seed, twister }
    }

    /// A float from 0 up to 1, which only an `inclusive` draw may equal.
    fn fraction(&mut self, inclusive: bool) -> f64 {
        let (high, low) = (u64::from(self.twister.next_u32()), u64::from(self.twister.next_u32()));
        let numerator = if inclusive {
            ((u128::from(high << 32 | low) * (1 << 53 | 1)) >> 64) as u64
        } else {
            high >> 5 << 26 | low >> 6
        };
        numerator as f64 / (1u64 << 53) as f64
    }

    /// Fills `drawn` with a number up to `limit`, from the top word down, starting over on overshooting.
    #[inline(always)]
    fn draw(&mut self, limit: &[u32], drawn: &mut [u32]) {
        'attempt: loop {
            let (mut mask, mut at_limit) = (0, true);
            for (word, &bound) in drawn.iter_mut().zip(limit).rev() {
                mask = if mask == 0 {
                    u32::MAX.checked_shr(bound.leading_zeros()).unwrap_or(0)
                } else {
                    u32::MAX
                };
                *word = if mask == 0 { 0 } else { self.twister.next_u32() & mask };
                if at_limit && *word > bound {
                    continue 'attempt;
                }
                at_limit &= *word == bound;
            }
            return;
        }
    }

    fn small_up_to(&mut self, limit: u64) -> u64 {
        if let Ok(limit) = u32::try_from(limit) {
            let mut drawn = [0];
            self.draw(&[limit], &mut drawn);
            return drawn[0].into();
        }
        let mut drawn = [0; 2];
        self.draw(&[limit as u32, (limit >> 32) as u32], &mut drawn);
        u64::from(drawn[1]) << 32 | u64::from(drawn[0])
    }

    fn up_to(&mut self, limit: &UBig) -> UBig {
        if let Ok(small) = u64::try_from(limit) {
            return self.small_up_to(small).into();
        }
        let limit = words(limit);
        let mut drawn = limit.clone();
        self.draw(&limit, &mut drawn);
        UBig::from_le_bytes(&drawn.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
    }
}

/// The generator of a `Random`, or for anything else the default one.
fn generator(vm: &mut Vm, owner: Value) -> &mut Generator {
    owner.cast().unwrap_or_else(|| vm.state::<Generator>()).get_mut(vm)
}

/// Shuffles `array`, unless `source` is an object that `below` has to call.
pub(crate) fn shuffle_directly(vm: &mut Vm, source: Option<Value>, array: Array) -> bool {
    if source.is_some_and(|source| !source.is::<Native<Generator>>()) {
        return false;
    }
    let generator = generator(vm, source.unwrap_or_default());
    let draws: Vec<u32> =
        (1..array.len()).rev().map(|last| generator.small_up_to(last as u64) as u32).collect();
    let elements = array.as_mut_slice(vm);
    (1..elements.len()).rev().zip(draws).for_each(|(last, chosen)| elements.swap(last, chosen as usize));
    true
}

/// A number below `count`, which is not zero, from the default generator or any object with `rand`.
pub(crate) fn below(vm: &mut Vm, source: Option<Value>, count: usize) -> Result<usize> {
    let Some(custom) = source.filter(|source| !source.is::<Native<Generator>>()) else {
        return Ok(generator(vm, source.unwrap_or_default()).small_up_to(count as u64 - 1) as usize);
    };
    let answer = vm.call(custom, symbol!("rand"), &[Value::count(count)])?;
    match vm.convert::<i64>(answer)? {
        n if n < 0 => raise!(vm, RANGE_ERROR, "random number too small {n}"),
        n if n as usize >= count => raise!(vm, RANGE_ERROR, "random number too big {n}"),
        n => Ok(n as usize),
    }
}

fn bytes(vm: &mut Vm, this: Value, count: i64) -> Result<Str> {
    let Ok(count) = usize::try_from(count) else {
        raise!(vm, ARGUMENT_ERROR, "negative string size (or size too big)")
    };
    let string = Str::with_capacity(vm, 0, Encoding::Binary);
    string.try_reserve(vm, count)?;
    while string.len() < count {
        let word = generator(vm, this).twister.next_u32().to_le_bytes();
        string.push_bytes(vm, &word[..4.min(count - string.len())]);
    }
    Ok(string)
}

/// Seeds the generator again, and gives its former seed.
fn reseed(vm: &mut Vm, this: Value, seed: Option<IBig>) -> IBig {
    std::mem::replace(generator(vm, this), Generator::new(seed.unwrap_or_else(fresh_seed))).seed
}

pub(crate) fn install(vm: &mut Vm) {
    let object = vm.class(ClassId::OBJECT);
    let random = vm.builtins_of(vm.define_class(object, "Random", object));
    for owner in [random, random.on_singleton()] {
        owner
            .method("seed", |vm: &mut Vm, this: Value| generator(vm, this).seed.clone())
            .method("bytes", bytes)
            .private("__fraction", |vm: &mut Vm, this: Value, inclusive: bool| {
                generator(vm, this).fraction(inclusive)
            })
            .private("__up_to", |vm: &mut Vm, this: Value, limit: IBig| {
                IBig::from(generator(vm, this).up_to(&limit.unsigned_abs()))
            });
    }
    random
        .allocator(|vm, class| *Native::new(vm, class, Generator::new(IBig::ZERO)))
        .private("initialize", reseed)
        .private("initialize_copy", |vm: &mut Vm, this: Native<Generator>, other: Native<Generator>| {
            *this.get_mut(vm) = other.get(vm).clone();
        })
        .method("==", |vm: &mut Vm, this: Native<Generator>, other: Value| {
            other.cast::<Native<Generator>>().is_some_and(|other| this.get(vm) == other.get(vm))
        })
        .singleton("srand", reseed)
        .singleton("new_seed", |_: &mut Vm, _: Value| fresh_seed());
    vm.builtins(ClassId::KERNEL)
        .function("srand", |vm: &mut Vm, _: Value, seed: Option<IBig>| reseed(vm, Value::NIL, seed));
}
