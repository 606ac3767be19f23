//! Small SVG charts that stand alone or sit inline in a page, and follow the reader's light or dark theme.

use maud::{Markup, PreEscaped, html};

const WIDTH: f64 = 720.0;

const STYLE: &str = "\
.chart{--paper:#fff;--ink:#1f2328;--rule:#d8dee4;--s0:#0969da;--s1:#d1600a;--s2:#1a7f37;--s3:#8250df;--s4:#bf3989;\
font:12px system-ui,sans-serif;background:var(--paper)}\
@media(prefers-color-scheme:dark){.chart{--paper:#0d1117;--ink:#e6edf3;--rule:#30363d;\
--s0:#58a6ff;--s1:#f0883e;--s2:#56d364;--s3:#bc8cff;--s4:#f778ba}}\
.chart text{fill:var(--ink)}.chart .rule{stroke:var(--rule);fill:none}";

const COLOURS: usize = 5;

/// A named run of points.
#[derive(Clone, Debug)]
pub struct Series {
    /// What the legend calls it.
    pub name: String,
    /// Each point's x and y, neither negative.
    pub points: Vec<(f64, f64)>,
}

/// A line chart whose axes start at zero.
pub fn lines(x_title: &str, y_title: &str, series: &[Series]) -> Markup {
    let (left, right, top, bottom) = (56.0, WIDTH - 20.0, 52.0, 280.0);
    let points = || series.iter().flat_map(|series| &series.points);
    let (x_axis, y_axis) =
        (Axis::covering(points().map(|point| point.0)), Axis::covering(points().map(|point| point.1)));
    let x = |value| tenth(left + (right - left) * x_axis.fraction(value));
    let y = |value| tenth(bottom - (bottom - top) * y_axis.fraction(value));
    let body = html! {
        (legend(series.iter().map(|series| series.name.as_str())))
        text x=(8) y=(top - 14.0) { (y_title) }
        @for tick in y_axis.ticks() {
            line.rule x1=(left) x2=(right) y1=(y(tick)) y2=(y(tick)) {}
            text x=(left - 8.0) y=(y(tick) + 4.0) text-anchor="end" { (tick) }
        }
        @for tick in x_axis.ticks() {
            text x=(x(tick)) y=(bottom + 18.0) text-anchor="middle" { (tick) }
        }
        text x=((left + right) / 2.0) y=(bottom + 38.0) text-anchor="middle" { (x_title) }
        @for (index, series) in series.iter().enumerate() {
            @let path: Vec<_> = series.points.iter().map(|point| format!("{},{}", x(point.0), y(point.1))).collect();
            polyline points=(path.join(" ")) fill="none" stroke-width="2" style={ "stroke:" (colour(index)) } {}
        }
    };
    frame(&format!("{y_title} by {x_title}"), bottom + 48.0, &body)
}

/// Horizontal bars in groups, with one bar for each of `names` in each group.
pub fn bars(title: &str, names: &[&str], groups: &[(String, Vec<f64>)]) -> Markup {
    let (left, right, top, bar) = (160.0, WIDTH - 48.0, 52.0, 15.0);
    let axis = Axis::covering(groups.iter().flat_map(|(_, values)| values.iter().copied()));
    let pitch = bar * names.len() as f64 + 14.0;
    let body = html! {
        (legend(names.iter().copied()))
        text x=(8) y=(top - 14.0) { (title) }
        @for (group, (label, values)) in groups.iter().enumerate() {
            @let y = top + pitch * group as f64;
            text x=(left - 8.0) y=(y + pitch / 2.0 - 3.0) text-anchor="end" { (label) }
            @for (index, &value) in values.iter().enumerate() {
                @let (y, width) = (y + bar * index as f64, tenth((right - left) * axis.fraction(value)));
                rect x=(left) y=(y) width=(width) height=(bar - 2.0) style={ "fill:" (colour(index)) } {}
                text x=(left + width + 4.0) y=(y + bar - 4.0) { (format!("{value:.2}")) }
            }
        }
    };
    frame(title, top + pitch * groups.len() as f64, &body)
}

/// A square of shaded cells. `cell` gives the value and the tooltip of a row and a column, unless it is empty.
pub fn heat_map(
    title: &str,
    labels: &[&str],
    cell: impl Fn(usize, usize) -> Option<(f64, String)>,
) -> Markup {
    let widest = labels.iter().map(|label| label.len()).max().unwrap_or(0).min(40) as f64 * 7.0;
    let (left, top) = (widest + 12.0, (widest * 0.82).ceil() + 16.0);
    let side = tenth(((WIDTH - left - widest * 0.6) / labels.len().max(1) as f64).min(28.0));
    let places = (0..labels.len()).flat_map(|row| (0..labels.len()).map(move |column| (row, column)));
    let cells: Vec<_> = places.map(|(row, column)| (row as f64, column as f64, cell(row, column))).collect();
    let most =
        cells.iter().filter_map(|(_, _, cell)| Some(cell.as_ref()?.0)).fold(f64::MIN_POSITIVE, f64::max);
    let body = html! {
        @for (index, label) in labels.iter().enumerate() {
            @let middle = tenth(side * (index as f64 + 0.5) + 4.0);
            text x=(left - 6.0) y=(top + middle) text-anchor="end" { (label) }
            text transform={ "translate(" (left + middle) "," (top - 6.0) ") rotate(-55)" } { (label) }
        }
        @for (row, column, cell) in &cells {
            @let (x, y) = (tenth(left + side * column), tenth(top + side * row));
            rect.rule x=(x) y=(y) width=(side) height=(side) {}
            @if let Some((value, tooltip)) = cell {
                // The square root keeps the long tail visible beside the hottest cell.
                @let opacity = format!("{:.2}", (value / most).sqrt());
                rect x=(x) y=(y) width=(side) height=(side) fill-opacity=(opacity) style={ "fill:" (colour(0)) } { title { (tooltip) } }
            }
        }
    };
    frame(title, top + side * labels.len() as f64 + 8.0, &body)
}

fn frame(title: &str, height: f64, body: &Markup) -> Markup {
    html! {
        svg.chart xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (height.ceil()) } role="img" aria-label=(title) {
            style { (PreEscaped(STYLE)) }
            (body)
        }
    }
}

fn legend<'a>(names: impl Iterator<Item = &'a str>) -> Markup {
    let placed = names.scan(8, |x, name| Some((std::mem::replace(x, *x + 30 + 7 * name.len()), name)));
    html! {
        @for (index, (x, name)) in placed.enumerate() {
            rect x=(x) y="7" width="10" height="10" style={ "fill:" (colour(index)) } {}
            text x=(x + 15) y="16" { (name) }
        }
    }
}

fn colour(index: usize) -> String {
    format!("var(--s{})", index % COLOURS)
}

fn tenth(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// From zero to a round number, in steps of 1, 2 or 5 times a power of ten.
struct Axis {
    step: f64,
    steps: u32,
}

impl Axis {
    fn covering(values: impl Iterator<Item = f64>) -> Self {
        let most = values.fold(1e-3, f64::max);
        let power = 10f64.powf((most / 6.0).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|factor| factor * power).into_iter().find(|step| most / step <= 6.0);
        let step = step.unwrap_or(10.0 * power);
        Self { step, steps: (most / step).ceil() as u32 }
    }

    fn fraction(&self, value: f64) -> f64 {
        value / (self.step * f64::from(self.steps))
    }

    fn ticks(&self) -> impl Iterator<Item = f64> {
        (0..=self.steps).map(|index| (self.step * f64::from(index) * 1e6).round() / 1e6)
    }
}
