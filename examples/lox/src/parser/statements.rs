//! The grammar of declarations and statements.

use std::mem::replace;

use super::{Parser, Role};
use crate::scanner::Kind;
use crate::syntax::{Class, Expression, Function, Literal, Statement, Variable};

impl<'s> Parser<'s> {
    pub(super) fn declaration(&mut self) -> Statement<'s> {
        self.operators = 0;
        let statement = if self.accept("class") {
            self.class()
        } else if self.accept("fun") {
            let name = self.identifier("function name");
            let variable = self.declare(name);
            Statement::Define(variable, Expression::Function(self.function(name.text, Role::Function).into()))
        } else if self.accept("var") {
            self.variable()
        } else {
            self.statement()
        };
        self.recover();
        statement
    }

    fn variable(&mut self) -> Statement<'s> {
        let name = self.identifier("variable name");
        let variable = self.declare(name);
        if let Variable::Local(local) = variable {
            self.scopes.initializing = Some(local);
        }
        let value = if self.accept("=") { self.expression() } else { Expression::NIL };
        self.scopes.initializing = None;
        self.expect(";", "after variable declaration");
        Statement::Define(variable, value)
    }

    fn class(&mut self) -> Statement<'s> {
        let name = self.identifier("class name");
        let variable = self.declare(name);
        let class = self.scoped(|parser| {
            let superclass = parser.accept("<").then(|| {
                let parent = parser.identifier("superclass name");
                if parent.text == name.text {
                    parser.error(parent, "A class can't inherit from itself.");
                }
                (Expression::Variable(parser.resolve(parent)), parser.scopes.bind("super"))
            });
            let outer = parser.inherits.replace(superclass.is_some());
            let methods = parser.methods();
            parser.inherits = outer;
            Class { name: name.text, superclass, methods, line: name.line }
        });
        Statement::Define(variable, Expression::Class(class.into()))
    }

    fn methods(&mut self) -> Vec<Function<'s>> {
        self.expect("{", "before class body");
        let mut methods = Vec::new();
        while !self.at("}") && self.current.kind != Kind::End {
            let name = self.identifier("method name").text;
            methods.push(self.function(name, if name == "init" { Role::Initializer } else { Role::Method }));
        }
        self.expect("}", "after class body");
        methods
    }

    fn function(&mut self, name: &'s str, role: Role) -> Function<'s> {
        let (outer, line) = (replace(&mut self.role, role), self.previous.line);
        let function = self.function_scoped(|parser| {
            let this = (role != Role::Function).then(|| parser.scopes.bind("this"));
            parser.expect("(", "after function name");
            let parameters = parser.list("parameters", |parser| {
                let name = parser.identifier("parameter name");
                parser.declare_local(name)
            });
            parser.expect("{", "before function body");
            let mut body = parser.nested(Self::block);
            body.push(parser.bare_return());
            Function { name, line, this, parameters, body }
        });
        self.role = outer;
        function
    }

    fn block(&mut self) -> Vec<Statement<'s>> {
        let mut statements = Vec::new();
        while !self.at("}") && self.current.kind != Kind::End {
            statements.push(self.declaration());
        }
        self.expect("}", "after block");
        statements
    }

    fn statement(&mut self) -> Statement<'s> {
        self.operators = 0;
        self.nested(|parser| {
            if parser.accept("print") {
                Statement::Print(parser.terminated("after value"))
            } else if parser.accept("return") {
                parser.return_statement()
            } else if parser.accept("if") {
                let (condition, then) = (parser.condition(), parser.statement().into());
                Statement::If(condition, then, parser.accept("else").then(|| parser.statement().into()))
            } else if parser.accept("while") {
                Statement::While(parser.condition(), parser.statement().into())
            } else if parser.accept("for") {
                parser.scoped(Self::for_loop)
            } else if parser.accept("{") {
                Statement::Block(parser.scoped(Self::block))
            } else {
                Statement::Expression(parser.terminated("after expression"))
            }
        })
    }

    fn terminated(&mut self, place: &str) -> Expression<'s> {
        let expression = self.expression();
        self.expect(";", place);
        expression
    }

    fn condition(&mut self) -> Expression<'s> {
        self.expect("(", &format!("after '{}'", self.previous.text));
        let condition = self.expression();
        self.expect(")", "after condition");
        condition
    }

    fn for_loop(&mut self) -> Statement<'s> {
        self.expect("(", "after 'for'");
        let mut statements = Vec::new();
        if self.accept("var") {
            statements.push(self.variable());
        } else if !self.accept(";") {
            statements.push(Statement::Expression(self.terminated("after expression")));
        }
        let forever = Expression::Literal(Literal::Boolean(true));
        let condition = if self.accept(";") { forever } else { self.terminated("after loop condition") };
        let step = (!self.at(")")).then(|| Statement::Expression(self.expression()));
        self.expect(")", "after for clauses");
        let mut body = vec![self.statement()];
        body.extend(step);
        statements.push(Statement::While(condition, Statement::Block(body).into()));
        Statement::Block(statements)
    }

    fn return_statement(&mut self) -> Statement<'s> {
        if self.role == Role::Script {
            self.error(self.previous, "Can't return from top-level code.");
        }
        if self.accept(";") {
            return self.bare_return();
        }
        if self.role == Role::Initializer {
            self.error(self.previous, "Can't return a value from an initializer.");
        }
        Statement::Return(self.terminated("after return value"))
    }

    fn bare_return(&mut self) -> Statement<'s> {
        Statement::Return(if self.role == Role::Initializer { self.keyword("this") } else { Expression::NIL })
    }
}
