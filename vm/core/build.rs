//! Indexes the core library's Ruby files, so that start-up parses none of them.
//!
//! Each file becomes a list of `Declaration`s (see `src/library.rs`).

use std::fmt::Write;

use ruby_prism::{CallNode, Node};

struct Indexer<'a> {
    file: &'a str,
    output: &'a mut String,
}

fn text<'a>(node: &Node<'a>) -> &'a str {
    std::str::from_utf8(node.location().as_slice()).expect("the library is UTF-8")
}

fn name_of(name: ruby_prism::ConstantId<'_>) -> &str {
    std::str::from_utf8(name.as_slice()).expect("the library is UTF-8")
}

impl Indexer<'_> {
    fn emit(&mut self, declaration: std::fmt::Arguments) {
        writeln!(self.output, "{declaration},").expect("a string takes any text");
    }

    fn body(&mut self, body: Option<Node>) {
        let mut scope = "Public";
        for node in body.and_then(|body| body.as_statements_node()).iter().flat_map(|body| body.body().iter())
        {
            if let Some(class) = node.as_class_node() {
                let superclass = class.superclass().map_or("Object", |superclass| text(&superclass));
                self.emit(format_args!("Class({:?}, {superclass:?})", text(&class.constant_path())));
                self.nested(class.body());
            } else if let Some(module) = node.as_module_node() {
                self.emit(format_args!("Module({:?})", text(&module.constant_path())));
                self.nested(module.body());
            } else if let Some(singleton) = node.as_singleton_class_node() {
                self.emit(format_args!("Singleton"));
                self.nested(singleton.body());
            } else if let Some(alias) = node.as_alias_method_node() {
                let [new, old] =
                    [alias.new_name(), alias.old_name()].map(|name| text(&name).trim_start_matches(':'));
                self.emit(format_args!("Alias({new:?}, {old:?})"));
            } else if let Some(call) = node.as_call_node() {
                self.directive(&node, &call, &mut scope);
            } else {
                self.method(&node, scope);
            }
        }
    }

    fn nested(&mut self, body: Option<Node>) {
        self.body(body);
        self.emit(format_args!("End"));
    }

    fn directive(&mut self, node: &Node, call: &CallNode, scope: &mut &str) {
        let argument = call.arguments().and_then(|arguments| arguments.arguments().first());
        let access = match (name_of(call.name()), &argument) {
            ("include", Some(module)) => return self.emit(format_args!("Include({:?})", text(module))),
            ("public", _) => "Public",
            ("protected", _) => "Protected",
            ("private", _) => "Private",
            ("module_function", _) => "ModuleFunction",
            _ => self.refuse(node),
        };
        match argument {
            Some(definition) => self.method(&definition, access),
            None => *scope = access,
        }
    }

    fn method(&mut self, node: &Node, access: &str) {
        let Some(definition) = node.as_def_node() else { self.refuse(node) };
        let (name, file, line, source) =
            (name_of(definition.name()), self.file, node.location().start_line(), text(node));
        let is_private = name.starts_with("__") && !name.ends_with("__")
            || name.starts_with("initialize")
            || name == "respond_to_missing?";
        let access = if is_private && access == "Public" { "Private" } else { access };
        let method = format!(
            "Method({name:?}, Access::{access}, LibraryMethod {{ file: {file:?}, line: {line}, source: {source:?} }})"
        );
        match definition.receiver() {
            Some(_) => self.emit(format_args!("Singleton, {method}, End")),
            None => self.emit(format_args!("{method}")),
        }
    }

    fn refuse(&self, node: &Node) -> ! {
        panic!(
            "{}:{}: the core library's Ruby files hold only what README.md lists",
            self.file,
            node.location().start_line()
        )
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=ruby");
    let mut output = String::from("[\n");
    for entry in walkdir::WalkDir::new("ruby").sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rb") {
            let file = format!("<internal:{}>", path.strip_prefix("ruby")?.with_extension("").display());
            let source = std::fs::read(&path)?;
            let parsed = ruby_prism::parse(&source);
            if let Some(error) = parsed.errors().next() {
                let message = String::from_utf8_lossy(error.message());
                return Err(format!("{}:{}: {message}", path.display(), error.location().start_line()).into());
            }
            let program = parsed.node().as_program_node().map(|program| program.statements().as_node());
            Indexer { file: &file, output: &mut output }.body(program);
        }
    }
    output.push(']');
    Ok(std::fs::write(std::path::Path::new(&std::env::var("OUT_DIR")?).join("library.rs"), output)?)
}
