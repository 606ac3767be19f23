//! Shapes: which instance variables a plain object has, in the order that it got them.

use hashbrown::HashMap;

use crate::Symbol;
use crate::heap::header::Header;

/// Past this many shapes, new instance variables go to the side table.
const MAX_SHAPES: usize = 1 << 14;
/// Each shape may also have an overflowed twin.
const TABLE_SIZE: usize = 2 * MAX_SHAPES;
/// The most instance variables that an object keeps in its own cell.
pub(crate) const MAX_SLOTS: usize = 250;

#[derive(Clone, Copy)]
struct Shape {
    parent: u16,
    /// The last variable, which has slot `count - 1`.
    name: Symbol,
    count: u8,
}

pub(crate) struct Shapes {
    shapes: Vec<Shape>,
    transitions: HashMap<(u16, Symbol), u16>,
    slots: HashMap<(u16, Symbol), Option<u8>>,
    /// For each name that a polymorphic site uses: by shape, the slot plus one, or zero if unknown.
    slot_tables: HashMap<Symbol, Box<[u8]>>,
}

impl Shapes {
    pub fn new() -> Self {
        let empty = Shape { parent: Header::FIRST_SHAPE, name: crate::sym::EMPTY, count: 0 };
        Self {
            shapes: vec![empty; usize::from(Header::FIRST_SHAPE) + 1],
            transitions: HashMap::new(),
            slots: HashMap::new(),
            slot_tables: HashMap::new(),
        }
    }

    #[inline]
    pub fn count(&self, shape: u16) -> u8 {
        self.shapes[usize::from(shape)].count
    }

    /// The variables of `shape`, last first.
    pub fn names(&self, shape: u16) -> impl Iterator<Item = Symbol> {
        let first = self.shapes[usize::from(shape)];
        std::iter::successors(Some(first), |shape| Some(self.shapes[usize::from(shape.parent)]))
            .take(first.count.into())
            .map(|shape| shape.name)
    }

    #[inline]
    pub fn slot(&mut self, shape: u16, name: Symbol) -> Option<u8> {
        self.slots.get(&(shape, name)).copied().unwrap_or_else(|| self.find_slot(shape, name))
    }

    fn find_slot(&mut self, shape: u16, name: Symbol) -> Option<u8> {
        let slot =
            self.names(shape).position(|held| held == name).map(|back| self.count(shape) - 1 - back as u8);
        self.slots.insert((shape, name), slot);
        if let (Some(slot), Some(table)) = (slot, self.slot_tables.get_mut(&name)) {
            table[usize::from(shape)] = slot + 1;
        }
        slot
    }

    /// The shape that adds `name` to `parent`, unless there are too many shapes.
    pub fn extend(&mut self, parent: u16, name: Symbol) -> Option<u16> {
        if let Some(&known) = self.transitions.get(&(parent, name)) {
            return Some(known);
        }
        let shape = Some(self.shapes.len()).filter(|&count| count < MAX_SHAPES)? as u16;
        self.shapes.push(Shape { parent, name, count: self.count(parent) + 1 });
        self.transitions.insert((parent, name), shape);
        Some(shape)
    }

    /// The twin of `shape` for objects that also have variables in the side table.
    pub fn overflowed(&mut self, shape: u16) -> u16 {
        *self.transitions.entry((shape, crate::sym::EMPTY)).or_insert_with(|| {
            self.shapes.push(self.shapes[usize::from(shape)]);
            (self.shapes.len() - 1) as u16
        })
    }

    /// The table of `name`'s slot by shape. It never moves, and learns each shape that is looked up.
    pub fn slot_table(&mut self, name: Symbol) -> *const u8 {
        let table = self.slot_tables.entry(name).or_insert_with(|| {
            let mut table = vec![0; TABLE_SIZE].into_boxed_slice();
            for (&(shape, _), slot) in self.slots.iter().filter(|((_, held), _)| *held == name) {
                table[usize::from(shape)] = slot.map_or(0, |slot| slot + 1);
            }
            table
        });
        table.as_ptr()
    }
}
