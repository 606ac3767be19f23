//! Where a match and its groups lie in a string.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use superrb_runtime::{Array, Str, Value, Vm};

/// Byte offsets, which are negative for a group that took no part. Group 0 is the whole match.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Groups(SmallVec<[(i32, i32); 4]>);

impl FromIterator<(i32, i32)> for Groups {
    #[inline]
    fn from_iter<T: IntoIterator<Item = (i32, i32)>>(spans: T) -> Self {
        Self(spans.into_iter().collect())
    }
}

impl Groups {
    /// A match that has no groups.
    #[inline]
    pub fn whole(range: Range<usize>) -> Self {
        Self(smallvec![(range.start as i32, range.end as i32)])
    }

    /// Room for a match in progress.
    #[inline]
    pub(super) fn unset(count: usize) -> Self {
        Self(SmallVec::from_elem((-1, -1), count))
    }

    #[inline]
    pub(super) fn open(&mut self, index: usize, offset: usize) {
        self.0[index].0 = offset as i32;
    }

    #[inline]
    pub(super) fn close(&mut self, index: usize, offset: usize) {
        self.0[index].1 = offset as i32;
    }

    /// The number of groups, with the whole match.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.get(0).unwrap_or_default()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Range<usize>> {
        self.0
            .get(index)
            .filter(|(start, _)| *start >= 0)
            .map(|&(start, end)| start.min(end) as usize..end as usize)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Option<Range<usize>>> + ExactSizeIterator {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The index of a group whose number may count from the end.
    #[inline]
    pub fn resolve(&self, number: i64) -> Option<usize> {
        let index = if number < 0 { number + self.len() as i64 } else { number };
        usize::try_from(index).ok().filter(|&index| index < self.len() && (index > 0 || number == 0))
    }

    pub fn last_matched(&self) -> Option<Range<usize>> {
        self.iter().skip(1).flatten().next_back()
    }

    /// Moves every offset on, for a match that was found in the tail of a string.
    #[inline]
    pub fn shift(&mut self, by: usize) {
        for (start, end) in self.0.iter_mut().filter(|(start, _)| *start >= 0) {
            (*start, *end) = (*start + by as i32, *end + by as i32);
        }
    }

    /// The text of one group, or nil.
    #[inline]
    pub fn text(&self, vm: &Vm, subject: Str, index: usize) -> Value {
        let range = self.get(index).filter(|range| range.start <= subject.len());
        range.map_or(Value::NIL, |range| *subject.slice(vm, range.start..range.end.min(subject.len())))
    }

    /// The text of a group whose number may count from the end, or nil.
    #[inline]
    pub fn numbered_text(&self, vm: &Vm, subject: Str, number: i64) -> Value {
        let index = if number < 0 { number + self.len() as i64 } else { number };
        usize::try_from(index).map_or(Value::NIL, |index| self.text(vm, subject, index))
    }

    /// The text of each group from `first` on.
    pub fn texts(&self, vm: &Vm, subject: Str, first: usize) -> Array {
        Array::collect(vm, (first..self.len()).map(|index| self.text(vm, subject, index)))
    }
}
