//! What can go wrong in a running program.

use std::io;

#[derive(Clone, Copy, Debug, thiserror::Error)]
#[repr(u8)]
pub enum TypeError {
    #[error("Operand must be a number.")]
    Number,
    #[error("Operands must be numbers.")]
    Numbers,
    #[error("Operands must be two numbers or two strings.")]
    Addable,
    #[error("Can only call functions and classes.")]
    Callable,
    #[error("Only instances have properties.")]
    Properties,
    #[error("Only instances have fields.")]
    Fields,
    #[error("Superclass must be a class.")]
    Superclass,
}

#[derive(Debug, thiserror::Error)]
pub enum RuntimeError {
    #[error(transparent)]
    Type(#[from] TypeError),
    #[error("Undefined variable '{0}'.")]
    UndefinedVariable(String),
    #[error("Undefined property '{0}'.")]
    UndefinedProperty(String),
    #[error("Expected {expected} arguments but got {given}.")]
    Arity { expected: u32, given: u32 },
    #[error("Stack overflow.")]
    StackOverflow,
    #[error("Can't print: {0}.")]
    Output(#[from] io::Error),
}

/// An error, and the calls that were in progress, innermost first.
#[derive(Debug, thiserror::Error)]
#[error("{error}\n{}", .trace.join("\n"))]
pub struct Failure {
    pub error: RuntimeError,
    pub trace: Vec<String>,
}
