//! An exception as it is shown to a person: `detailed_message` and `full_message`.

use std::io::IsTerminal;

use superrb_runtime::{
    Arguments, Array, Block, ClassId, Hash, Keywords, Result, Str, Value, Vm, raise, symbol,
};

const BOLD: &str = "\x1b[1m";
const UNDERLINED: &str = "\x1b[1;4m";
const PLAIN: &str = "\x1b[m";
/// How many lines of a `SystemStackError`'s backtrace are shown, at its start and at its end.
const KEPT_LINES: (usize, usize) = (8, 4);

pub(super) fn install(vm: &Vm) {
    vm.builtins(ClassId::EXCEPTION)
        .singleton("to_tty?", |_: &mut Vm, _: Value| std::io::stderr().is_terminal())
        .method("detailed_message", detailed_message)
        .method("full_message", full_message);
}

fn highlight_option(vm: &mut Vm, keywords: Keywords) -> Result<Option<bool>> {
    match keywords.get(vm, symbol!("highlight")).and_then(Value::non_nil) {
        given @ (None | Some(Value::TRUE | Value::FALSE)) => Ok(given.map(Value::truthy)),
        Some(other) => {
            let shown = vm.inspect(other)?;
            raise!(vm, ARGUMENT_ERROR, "expected true or false as highlight: {shown}")
        }
    }
}

/// `message` with the name of the class after its first line.
fn decorate(vm: &Vm, exception: Value, message: &str, highlight: bool) -> String {
    let class = vm.real_class_of(exception);
    let [bold, underlined, plain] = if highlight { [BOLD, UNDERLINED, PLAIN] } else { [""; 3] };
    if message.is_empty() {
        let name = if class.id() == ClassId::RUNTIME_ERROR {
            "unhandled exception".into()
        } else {
            class.display(vm)
        };
        return format!("{underlined}{name}{plain}");
    }
    let mut lines = message.split('\n');
    let mut text = format!("{bold}{}", lines.next().unwrap_or_default());
    if let Some(name) = class.name() {
        text += &format!(" ({underlined}{name}{plain}{bold})");
    }
    text += plain;
    for line in lines {
        text += &if line.is_empty() { "\n".into() } else { format!("\n{bold}{line}{plain}") };
    }
    text
}

fn detailed_message(vm: &mut Vm, this: Value, keywords: Keywords) -> Result<String> {
    let highlight = highlight_option(vm, keywords)? == Some(true);
    let message = vm.call(this, symbol!("message"), &[])?;
    let message = vm.try_string(message)?.map(|message| message.lossy(vm).into_owned()).unwrap_or_default();
    let hint = vm
        .ivar(this, symbol!("__hint"))
        .and_then(Value::cast::<Str>)
        .map(|hint| format!("\n{}", hint.lossy(vm)));
    Ok(decorate(vm, this, &message, highlight) + &hint.unwrap_or_default())
}

struct Style {
    highlight: bool,
    innermost_last: bool,
    /// The keywords for `detailed_message`.
    options: Hash,
}

impl Style {
    fn headline(&self, vm: &mut Vm, exception: Value) -> Result<String> {
        let (name, arguments) =
            (symbol!("detailed_message"), Arguments { values: &[*self.options], keywords: true });
        if vm.find_method(exception, name).is_some()
            && let detailed = vm.call_with(exception, name, arguments, Block::NONE)?
            && let Some(text) = vm.try_string(detailed)?
        {
            return Ok(text.lossy(vm).into_owned());
        }
        let class = vm.class_name_of(exception);
        Ok(if self.highlight { format!("{UNDERLINED}{class}{PLAIN}") } else { class })
    }

    /// One exception, without its causes.
    fn describe(&self, vm: &mut Vm, exception: Value) -> Result<String> {
        let backtrace = vm.call(exception, symbol!("backtrace"), &[])?;
        let entries =
            backtrace.cast::<Array>().into_iter().flat_map(Array::iter).filter_map(Value::cast::<Str>);
        let entries: Vec<String> = entries.map(|entry| entry.lossy(vm).into_owned()).collect();
        let place = match entries.first() {
            Some(innermost) => innermost.clone(),
            None => match vm.locations(vm.capture_innermost(1)).first() {
                Some(here) => here.to_string(),
                None => vm.to_s(vm.stored_global(symbol!("$0")))?.lossy(vm).into_owned(),
            },
        };
        let headline = format!("{place}: {}", self.headline(vm, exception)?);
        let callers = entries.get(1..).unwrap_or_default();
        let width = entries.len().to_string().len() + 4;
        let mut lines: Vec<String> = (callers.iter().zip(1..))
            .map(|(entry, depth)| {
                if self.innermost_last {
                    format!("\t{depth:width$}: from {entry}\n")
                } else {
                    format!("\tfrom {entry}\n")
                }
            })
            .collect();
        let (head, tail) = KEPT_LINES;
        if vm.is_a(exception, ClassId::SYSTEM_STACK_ERROR) && lines.len() > head + tail + 5 {
            let skipped = head..lines.len() - tail;
            lines.splice(skipped.clone(), [format!("\t ... {} levels...\n", skipped.len())]);
        }
        lines.insert(0, ended(headline));
        if self.innermost_last {
            lines.reverse();
        }
        Ok(lines.concat())
    }
}

fn ended(text: String) -> String {
    if text.ends_with('\n') { text } else { text + "\n" }
}

fn full_message(vm: &mut Vm, this: Value, keywords: Keywords) -> Result<String> {
    let highlight = highlight_option(vm, keywords)?.unwrap_or_else(|| std::io::stderr().is_terminal());
    let options = keywords.0.unwrap_or_else(|| Hash::new(vm));
    options.insert(vm, symbol!("highlight").into(), highlight.into())?;
    let innermost_last = match options.remove(vm, symbol!("order").into())?.and_then(Value::non_nil) {
        None => false,
        Some(order) if order == symbol!("top").into() => false,
        Some(order) if order == symbol!("bottom").into() => true,
        Some(other) => {
            let shown = vm.inspect(other)?;
            raise!(vm, ARGUMENT_ERROR, "expected :top or :bottom as order: {shown}")
        }
    };
    let style = Style { highlight, innermost_last, options };

    let chain = Array::collect(vm, std::iter::once(this).chain(super::raising::causes(vm, this)));
    let mut parts =
        chain.iter().map(|exception| style.describe(vm, exception)).collect::<Result<Vec<_>>>()?;
    if innermost_last {
        let title = if highlight { format!("{BOLD}Traceback{PLAIN}") } else { "Traceback".into() };
        parts.push(format!("{title} (most recent call last):\n"));
        parts.reverse();
    }
    Ok(parts.concat())
}

/// Shows an exception that nothing rescued. One whose own methods fail still shows its class and message.
pub(crate) fn report(vm: &mut Vm, exception: Value) {
    let text = full_message(vm, exception, Keywords::default()).unwrap_or_else(|_| {
        let message = vm.ivar(exception, symbol!("__message")).and_then(Value::cast::<Str>);
        decorate(vm, exception, &message.map(|message| message.lossy(vm)).unwrap_or_default(), false)
    });
    let text = ended(text);
    if crate::warning::write_error(vm, Str::new(vm, &text)).is_err() {
        _ = std::io::Write::write_all(&mut std::io::stderr(), text.as_bytes());
    }
}
