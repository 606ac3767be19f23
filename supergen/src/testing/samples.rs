//! The arena in which handlers run, and the values that fill it.

use std::cell::UnsafeCell;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use supergen_codegen::fuse::plan::Symbol;
use supergen_codegen::ir::{ConstantId, Int, ReprId, Type};

use super::World;
use super::oracle::Oracle;

const REGION: u64 = 1 << 20;
const OBJECT_SIZE: u64 = 256;
/// Values point to few objects, so that two of them are often the same one.
const SHARED_OBJECTS: u64 = 4;
/// Sites that only end a run.
pub(super) const LANDINGS: u64 = 4;
pub(super) const LANDING_SIZE: u64 = 16;

const FLOATS: [f64; 14] = [
    0.0,
    -0.0,
    1.0,
    -1.5,
    0.1,
    3.0,
    1e19,
    -1e300,
    1e-300,
    f64::MAX,
    5e-324,
    f64::INFINITY,
    f64::NEG_INFINITY,
    f64::NAN,
];

/// A seeded hash, which is all the randomness there is: a value depends only on what it is for.
pub(super) fn scramble(key: impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one(key);
    let hash = (hash ^ hash >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ hash >> 29
}

pub(super) fn pick<T: Copy>(choices: &[T], random: u64) -> T {
    choices[random as usize % choices.len()]
}

/// Real memory: code, then a stack, a frame, a heap and the VM.
pub(super) struct Arena {
    words: Box<[UnsafeCell<u64>]>,
    pub all: Range<u64>,
    pub code: Range<u64>,
    pub stack: Range<u64>,
    pub fp: u64,
    pub vm: u64,
    pub engine: Range<u64>,
    heap: u64,
}

impl Arena {
    pub fn new(vm_size: u64, engine: Range<u64>) -> Self {
        let size = 6 * REGION + vm_size.next_multiple_of(8);
        let words: Box<[_]> = (0..(size + REGION) / 8).map(|_| UnsafeCell::new(0)).collect();
        // With its low bits fixed, an address looks the same to a tag test in every run.
        let start = (UnsafeCell::raw_get(words.as_ptr()).expose_provenance() as u64).next_multiple_of(REGION);
        let region = |number: u64| start + number * REGION;
        let vm = region(5);
        Self {
            words,
            all: start..start + size,
            code: region(0)..region(1),
            stack: region(1)..region(2),
            fp: region(2) + REGION / 2,
            heap: region(3),
            vm,
            engine: vm + engine.start..vm + engine.end,
        }
    }

    pub fn pointer(&self, address: u64) -> *mut u8 {
        UnsafeCell::raw_get(self.words.as_ptr()).cast::<u8>().with_addr(address as usize)
    }

    pub fn word(&self, address: u64) -> *mut u64 {
        assert!(self.all.contains(&address) && address.is_multiple_of(8));
        self.pointer(address).cast()
    }

    pub fn sp(&self) -> u64 {
        self.stack.start + REGION / 2
    }

    pub fn object(&self, random: u64) -> u64 {
        self.heap + REGION / 2 + random % (REGION / OBJECT_SIZE) * OBJECT_SIZE
    }

    pub fn landing(&self, random: u64) -> u64 {
        self.code.start + random % LANDINGS * LANDING_SIZE
    }

    /// A number that is the same wherever the arena lies.
    pub fn relative(&self, bits: u64) -> u64 {
        if self.all.contains(&bits) { bits - self.all.start } else { bits }
    }
}

/// Edge values of the machine's value type.
#[derive(Default)]
pub(super) struct Samples {
    /// One list for each repr, one of constants and one of objects.
    families: Vec<Vec<u64>>,
}

fn integer_edges(int: Int) -> Vec<u64> {
    let top = 1u64 << (int.bits - 1);
    // Neighbours in pairs, since a repr may hold its integers doubled.
    let around =
        |edge: u64| [edge.wrapping_sub(2), edge.wrapping_sub(1), edge, edge + 2].map(|bits| int.wrap(bits));
    [0, 4, 128, top >> (int.bits / 2 - 1), top >> 1, top].into_iter().flat_map(around).collect()
}

impl Samples {
    pub fn new(world: &World) -> Self {
        let (definitions, arena) = (world.definitions, world.arena);
        let objects = || (0..SHARED_OBJECTS).map(|number| arena.object(number));
        let edges = |ty: &Type| match ty {
            Type::Int(int) | Type::Opaque(_, int) => integer_edges(*int),
            Type::Float => FLOATS.map(f64::to_bits).into(),
            Type::Bool => vec![0, 1],
            _ => objects().collect(),
        };
        let boxed = |repr: usize| {
            let payloads = edges(&definitions.reprs[repr].payload).into_iter();
            payloads.filter_map(|payload| Oracle::boxed(world, ReprId(repr), payload)).collect()
        };
        let mut families: Vec<Vec<u64>> = (0..definitions.reprs.len()).map(boxed).collect();
        let value = &definitions.machine.value;
        let constants =
            (0..definitions.constants.len()).map(ConstantId).filter(|id| definitions[*id].ty == *value);
        families.push(constants.map(|id| world.symbols[&Symbol::Constant(id)]).collect());
        match value {
            Type::Opaque(_, Int { bits: 64, .. }) => {
                families.push(objects().chain([arena.object(0) + 1]).collect())
            }
            other => families.push(edges(other)),
        }
        families.retain(|family| !family.is_empty());
        Self { families }
    }

    /// A value of type `ty`. Unless `edgy`, a number is small, as counts, indexes and kinds must be.
    pub fn draw(&self, world: &World, ty: &Type, edgy: bool, random: u64) -> u64 {
        match ty {
            _ if *ty == world.definitions.machine.value && !self.families.is_empty() => {
                let family = &self.families[(random >> 32) as usize % self.families.len()];
                pick(family, random)
            }
            // An allocator keeps addresses as integers.
            Type::Int(Int { bits: 64, signed: false, .. }) if edgy && random.is_multiple_of(3) => {
                world.arena.object(random >> 8)
            }
            Type::Int(int) | Type::Opaque(_, int) if edgy => pick(&integer_edges(*int), random),
            Type::Int(_) | Type::Opaque(..) => random % 6,
            Type::Float => pick(&FLOATS[..if edgy { FLOATS.len() } else { 6 }], random).to_bits(),
            Type::Bool => random & 1,
            Type::Pc => world.arena.landing(random),
            _ if edgy && random.is_multiple_of(2) => 0,
            _ => world.arena.object(random >> 8),
        }
    }
}
