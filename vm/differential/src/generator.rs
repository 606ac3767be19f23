//! Makes programs that strain an optimizer: values at the edges of their representations, types and
//! definitions that change in the middle of a loop, and variables that blocks and bindings reach.
//!
//! Every loop is bounded and no product has two variable factors, so each program ends soon.

use fastrand::Rng;

use crate::program::{Program, Statement};

const METHODS: usize = 4;
const ROUNDS: usize = 60;
const VARIABLES: [&str; 7] = ["a", "b", "c", "a", "b", "@x", "$total"];
const SMALL_INTEGERS: [&str; 7] = ["0", "1", "2", "3", "-1", "7", "255"];
const EDGE_INTEGERS: [&str; 6] = [
    "4611686018427387903",
    "-4611686018427387904",
    "4611686018427387904",
    "2147483648",
    "9007199254740993",
    "-64",
];
const SMALL_FLOATS: [&str; 5] = ["0.5", "1.5", "-2.25", "0.1", "3.0"];
const EDGE_FLOATS: [&str; 7] = ["0.0", "-0.0", "1e308", "1e-300", "3e38", "Float::INFINITY", "(0.0 / 0.0)"];
const REDEFINITIONS: [&str; 7] = [
    "class ::Cell; def value = 11; end",
    "class ::Cell; def +(other) = other; end",
    "Integer.class_eval { def ^(other) = 5 }",
    "Float.class_eval { def -(other) = 0.25 }",
    "Object.send(:remove_const, :LIMIT); Object.const_set(:LIMIT, 2.5)",
    "def m0(a, b, c = 1, k: 0) = b",
    "Cell.prepend(Module.new { def scaled(**) = 4 })",
];

struct Generator {
    random: Rng,
    /// The method being written. It calls only earlier ones.
    method: usize,
    /// In one of this many places a number is a float; with zero, nowhere.
    float_period: u32,
    loops: usize,
}

/// The program for `seed`.
pub fn generate(seed: u64) -> Program {
    let mut random = Rng::with_seed(seed);
    let float_period = [0, 1, 3][random.usize(..3)];
    let mut generator = Generator { random, method: 0, float_period, loops: 0 };
    let mut parts: Vec<Statement> = (0..METHODS).map(|method| generator.definition(method)).collect();
    parts.push(generator.driver());
    Program { parts }
}

fn compound(heading: String, body: Vec<Statement>, last: &str) -> Statement {
    Statement::Compound(vec![(heading, body)], last.into())
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn one_in(&mut self, period: u32) -> bool {
        period != 0 && self.random.u32(..period) == 0
    }

    fn literal(&mut self) -> &'static str {
        match (self.one_in(self.float_period), self.one_in(7)) {
            (false, false) => self.pick(&SMALL_INTEGERS),
            (false, true) => self.pick(&EDGE_INTEGERS),
            (true, false) => self.pick(&SMALL_FLOATS),
            (true, true) => self.pick(&EDGE_FLOATS),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let (left, right) = (self.expression(depth), self.expression(depth));
        match self.random.u32(..10) {
            0 => format!("!({left} < {right})"),
            1 => format!("({left} > {right} {} {})", self.pick(&["&&", "||"]), self.condition(0)),
            2 => format!("{left}.{}", self.pick(&["nil?", "zero?", "is_a?(Float)"])),
            _ => format!("{left} {} {right}", self.pick(&["<", "<=", ">", ">=", "==", "!="])),
        }
    }

    fn call(&mut self, method: usize, depth: u32) -> String {
        let (first, second) = (self.expression(depth), self.expression(depth));
        let arguments = match self.random.u32(..6) {
            0 => format!("{first}, {second}, k: {}", self.literal()),
            1 => format!("*[{first}, {second}]"),
            2 => format!("{first}, {second}, {}", self.literal()),
            _ => format!("{first}, {second}"),
        };
        format!("m{method}({arguments})")
    }

    fn expression(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return if self.one_in(3) {
                format!("({})", self.literal())
            } else {
                self.pick(&VARIABLES).into()
            };
        };
        let (left, right) = (self.expression(depth), self.expression(depth));
        match self.random.u32(..22) {
            0..6 => format!("({left} {} {right})", self.pick(&["+", "-"])),
            6..8 => format!("({left} * {})", self.literal()),
            8 => format!("({left} {} {})", self.pick(&["/", "%"]), self.literal()),
            9 if self.float_period == 0 => format!("({left} {} {right})", self.pick(&["&", "|", "^"])),
            10 if self.float_period == 0 => {
                format!("({left} {} {})", self.pick(&["<<", ">>"]), self.pick(&["1", "5", "62", "64", "-3"]))
            }
            11 => format!("({} ? {left} : {right})", self.condition(0)),
            12 => format!("{left}.{}", self.pick(&["abs", "-@", "to_i", "floor", "itself"])),
            13 => format!("list[{}]", self.pick(&["0", "1", "-1", "2"])),
            14 => self
                .pick(&[
                    "cell.value",
                    "cell.scaled",
                    "cell.scaled(plus: 1, by: 3)",
                    "cell[1]",
                    "(cell + 2)",
                    "LIMIT",
                ])
                .into(),
            15 => format!("({} = {left})", self.pick(&VARIABLES)),
            16 => format!("twice {{ |n| {left} + n }}"),
            17 => format!("Cell.new({left}).value"),
            18 if self.method > 0 && self.loops == 0 => {
                let callee = self.random.usize(..self.method);
                format!("{}[0]", self.call(callee, 0))
            }
            19 => format!("({left} rescue {right})"),
            _ => left,
        }
    }

    fn body(&mut self, depth: u32) -> Vec<Statement> {
        (0..self.random.u32(1..5)).map(|_| self.statement(depth)).collect()
    }

    fn loop_body(&mut self, depth: u32) -> Vec<Statement> {
        self.loops += 1;
        let mut body = self.body(depth);
        if self.one_in(3) {
            let jump = self.pick(&["break", "next", "return [c]"]);
            body.insert(
                self.random.usize(..body.len()),
                Statement::Line(format!("{jump} if {}", self.condition(0))),
            );
        }
        self.loops -= 1;
        body
    }

    fn statement(&mut self, depth: u32) -> Statement {
        let Some(depth) = depth.checked_sub(1).filter(|_| self.random.bool()) else {
            return Statement::Line(self.line());
        };
        let counter = format!("i{}", self.loops);
        match self.random.u32(..8) {
            0 | 1 => Statement::Compound(
                vec![
                    (format!("if {}", self.condition(1)), self.body(depth)),
                    ("else".into(), self.body(depth)),
                ],
                "end".into(),
            ),
            2 | 3 => {
                compound(format!("{counter} = 0; while ({counter} += 1) < 6"), self.loop_body(depth), "end")
            }
            4 => compound(
                format!("{} do |{counter}|", self.pick(&["3.times", "[1, 2].each", "(1..3).each"])),
                self.loop_body(depth),
                "end",
            ),
            5 => {
                let sections = ["begin", "rescue StandardError", "ensure"]
                    .map(|heading| (heading.into(), self.body(depth)));
                Statement::Compound(sections.into(), "end".into())
            }
            _ => {
                let subject = format!("case {} when 0, 1", self.expression(1));
                let sections =
                    [subject, "when 2, 3, 7".into(), "else".into()].map(|heading| (heading, self.body(0)));
                Statement::Compound(sections.into(), "end".into())
            }
        }
    }

    fn line(&mut self) -> String {
        let (target, depth) = (self.pick(&VARIABLES), self.random.u32(..3));
        let value = self.expression(depth);
        match self.random.u32(..24) {
            0..4 => format!("{target} {}= {value}", self.pick(&["+", "-"])),
            4 => format!("a, b = b, {value}"),
            5 | 6 => format!("list[{}] {}= {value}", self.pick(&["0", "1", "-1"]), self.pick(&["", "+"])),
            7 => format!("cell.value = {value}"),
            8 => format!("keep {{ a = b + {} }}", self.literal()),
            9 => "$kept.call".into(),
            10 => format!("poke(binding, {value})"),
            11 => format!("raise ArgumentError if {} && {}", self.condition(0), self.condition(0)),
            12 => "a, c = list".into(),
            _ => format!("{target} = {value}"),
        }
    }

    fn definition(&mut self, method: usize) -> Statement {
        self.method = method;
        let heading = format!(
            "def m{method}(a, b, c = {}, k: 0)\n  list = [b, k, {}]\n  cell = $cell",
            self.literal(),
            self.literal()
        );
        let body = [self.body(3), self.body(2)].concat();
        compound(heading, body, "  [a, b, c, list]\nend")
    }

    /// Each round calls every method. The arguments change type, and definitions change, part-way.
    fn driver(&mut self) -> Statement {
        let mut body = Vec::new();
        for method in 0..METHODS {
            let [early, late, other] = [(); 3].map(|()| self.literal());
            let odd = self.pick(&["nil", "2.5", "4", "1 << 70"]);
            let first = format!(
                "round < {} ? {early} + round : round == 50 ? {odd} : {late}",
                self.random.usize(..ROUNDS)
            );
            body.push(Statement::Line(format!(
                "attempt {{ [m{method}({first}, {other}), @x, $total, $cell] }}"
            )));
        }
        for _ in 0..self.random.u32(..3) {
            body.push(Statement::Line(format!(
                "eval '{}' if round == {}",
                self.pick(&REDEFINITIONS),
                self.random.usize(20..ROUNDS)
            )));
        }
        let cell = if self.random.bool() { "Cell" } else { "(round % 5 == 4 ? WideCell : Cell)" };
        let reset =
            format!("@x = {}; $total = round; $cell = {cell}.new({})", self.literal(), self.literal());
        compound(format!("{ROUNDS}.times do |round|\n  {reset}"), body, "end")
    }
}
