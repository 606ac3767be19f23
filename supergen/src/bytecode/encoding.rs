//! Bytecode as bytes. They do not depend on the set of superinstructions.

use serde::{Deserialize, Serialize};

use super::*;

/// Changes whenever [`Image`] does.
const FORMAT: u64 = 1;

/// Why bytes are not bytecode.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// They were written for other definitions, or by another version of supergen.
    #[error("the bytecode was written for another instruction set")]
    Foreign,
    /// They are cut short, or are not what [`Bytecode::to_bytes`] writes.
    #[error("the bytecode is damaged")]
    Damaged,
    /// An operand is out of range, or the guest refused it.
    #[error("the bytecode has an invalid `{0}` operand")]
    Operand(&'static str),
    /// The instructions do not pass the verifier.
    #[error(transparent)]
    Invalid(#[from] VerifyError),
}

#[derive(Serialize, Deserialize)]
struct Image {
    /// Each opcode, followed by its operands.
    words: Vec<u64>,
    lines: Vec<i32>,
    labels: Vec<Option<usize>>,
    entries: Vec<u32>,
    tables: Vec<(usize, u32)>,
    handlers: Vec<([u32; 3], u8)>,
}

fn stamp<I: Instruction>() -> [u8; 8] {
    I::FINGERPRINT.wrapping_add(FORMAT).to_le_bytes()
}

fn fits(form: &OperandForm, bits: u64) -> bool {
    let unused = 64 - 8 * form.size;
    bits == if form.kind == OperandKind::Signed {
        ((bits << unused) as i64 >> unused) as u64
    } else {
        bits << unused >> unused
    }
}

impl<I: Instruction> Bytecode<I> {
    /// Encodes it. `export` is given every operand but the labels, and replaces those whose bits mean something
    /// only to this process, such as interned names.
    pub fn to_bytes(&self, mut export: impl FnMut(&OperandForm, u64) -> u64) -> Vec<u8> {
        let unit = self.unit();
        let mut words = Vec::new();
        for insn in &unit.insns {
            words.push(insn.opcode() as u64);
            let operands = insn.form().operands.iter().zip(insn.operands());
            words.extend(
                operands.map(
                    |(form, bits)| if form.kind == OperandKind::Label { bits } else { export(form, bits) },
                ),
            );
        }
        let handler = |handler: &Handler| ([handler.start.0, handler.end.0, handler.target.0], handler.kind);
        let image = Image {
            words,
            lines: unit.lines.clone(),
            labels: unit.labels.clone(),
            entries: unit.entries.iter().map(|label| label.0).collect(),
            tables: unit.tables.iter().map(|(owner, label)| (*owner, label.0)).collect(),
            handlers: unit.handlers.iter().map(handler).collect(),
        };
        postcard::to_extend(&image, stamp::<I>().to_vec()).expect("a vector takes any image")
    }

    /// Decodes and verifies bytes from anywhere. `import` undoes `export`, and refuses an operand with `None`.
    /// There is no checksum, so damage that leaves valid bytecode goes unnoticed.
    ///
    /// # Safety
    ///
    /// The bits that `import` returns must be valid for the operand's Rust type.
    pub unsafe fn from_bytes(
        bytes: &[u8],
        mut import: impl FnMut(&OperandForm, u64) -> Option<u64>,
    ) -> Result<Self, DecodeError> {
        let (found, bytes) = bytes.split_first_chunk().ok_or(DecodeError::Damaged)?;
        if *found != stamp::<I>() {
            return Err(DecodeError::Foreign);
        }
        let Ok((image, [])) = postcard::take_from_bytes::<Image>(bytes) else {
            return Err(DecodeError::Damaged);
        };
        let (mut insns, mut words, mut operands) = (Vec::new(), image.words.into_iter(), Vec::new());
        while let Some(opcode) = words.next() {
            operands.clear();
            for form in I::FORMS.get(opcode as usize).ok_or(DecodeError::Damaged)?.operands {
                let bits = words.next().ok_or(DecodeError::Damaged)?;
                let bits = if form.kind == OperandKind::Label { Some(bits) } else { import(form, bits) };
                operands.push(bits.filter(|bits| fits(form, *bits)).ok_or(DecodeError::Operand(form.name))?);
            }
            // SAFETY: the caller vouches for what `import` returned, and any 32 bits are a label.
            insns.extend(unsafe { I::from_parts(opcode as usize, &operands) });
        }
        let well_formed = image.lines.len() == insns.len()
            && image.labels.iter().flatten().all(|index| *index <= insns.len())
            && image.tables.is_sorted_by_key(|(owner, _)| *owner)
            && image.tables.iter().all(|(owner, _)| *owner < insns.len());
        if !well_formed {
            return Err(DecodeError::Damaged);
        }
        let handler = |(labels, kind): ([u32; 3], u8)| {
            let [start, end, target] = labels.map(Label);
            Handler { start, end, target, kind }
        };
        Ok(verifier::verify(Unit {
            insns,
            lines: image.lines,
            labels: image.labels,
            entries: image.entries.into_iter().map(Label).collect(),
            tables: image.tables.into_iter().map(|(owner, label)| (owner, Label(label))).collect(),
            handlers: image.handlers.into_iter().map(handler).collect(),
        })?)
    }
}
