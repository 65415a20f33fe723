//! Charts as SVG files.

use std::io;
use std::ops::Range;
use std::path::Path;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::error::{Error, Result};
use crate::output;

const WIDTH: u32 = 1000;
const MARGIN: u32 = 24;
const TITLE_HEIGHT: u32 = 30;
const X_AXIS_HEIGHT: u32 = 50;
const Y_AXIS_WIDTH: u32 = 90;
const LEGEND_HEIGHT: u32 = 26;
const MOST_TICKS: usize = 11;
/// An axis is logarithmic if its values span this ratio, and most lie in this share of their range.
const LOG_RATIO: f64 = 30.0;
const CROWDED_SHARE: f64 = 0.2;
/// A logarithmic axis shorter than this also has ticks at 2 and 5.
const FINELY_TICKED_DECADES: f64 = 4.0;
pub const FONT: &str = "sans-serif";
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Line,
    Dots,
}

pub struct Series {
    /// Its entry in the legend; empty for none.
    pub label: String,
    pub mark: Mark,
    /// Points that are not finite are left out.
    pub points: Vec<(f64, f64)>,
}

impl Series {
    pub fn new(label: impl Into<String>, mark: Mark, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self { label: label.into(), mark, points: points.into_iter().collect() }
    }
}

/// How values are spaced along an axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    #[default]
    Linear,
    Log,
}

impl Scale {
    /// Logarithmic for positive values that span decades, and would otherwise crowd at the low end.
    pub fn suiting(values: &[f64]) -> Self {
        let (low, high) =
            values.iter().fold((f64::MAX, 0.0f64), |(low, high), &value| (low.min(value), high.max(value)));
        let crowded = values.iter().filter(|&&value| value < low + CROWDED_SHARE * (high - low)).count();
        if low > 0.0 && high > LOG_RATIO * low && 2 * crowded > values.len() {
            Self::Log
        } else {
            Self::Linear
        }
    }

    /// Values from `low` to `high`, in `count` steps that look even.
    pub fn steps(self, low: f64, high: f64, count: u32) -> impl Iterator<Item = f64> {
        let (from, to) = (self.place(low), self.place(high));
        (0..=count).map(move |step| self.value(from + (to - from) * f64::from(step) / f64::from(count)))
    }

    fn place(self, value: f64) -> f64 {
        if self == Self::Log { value.log10() } else { value }
    }

    fn value(self, place: f64) -> f64 {
        if self == Self::Log { 10f64.powf(place) } else { place }
    }

    /// The places of the ticks on an axis.
    fn ticks(self, axis: &Range<f64>) -> Vec<f64> {
        let even = RangedCoordf64::from(axis.clone()).key_points(MOST_TICKS);
        match self {
            Self::Log if axis.end - axis.start < FINELY_TICKED_DECADES => {
                let decades = axis.start.floor() as i32..=axis.end as i32;
                let places = decades
                    .flat_map(|decade| [1f64, 2.0, 5.0].map(|digit| f64::from(decade) + digit.log10()));
                places.filter(|place| axis.contains(place)).collect()
            }
            Self::Log => even.iter().filter(|place| (*place - place.round()).abs() < 1e-9).copied().collect(),
            Self::Linear => even,
        }
    }

    fn label(self, place: f64, axis: &Range<f64>) -> String {
        let value = self.value(place);
        if self == Self::Log { tick(value, &(0.0..value)) } else { tick(value, axis) }
    }
}

#[derive(Default)]
pub struct Chart {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub x_scale: Scale,
    pub y_scale: Scale,
    pub series: Vec<Series>,
}

/// A range of places, with the ticks of its scale.
struct Axis(Scale, Range<f64>);

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, place: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range()).map(place, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.max_num_points() == 0 { Vec::new() } else { self.0.ticks(&self.1) }
    }

    fn range(&self) -> Range<f64> {
        self.1.clone()
    }
}

/// Writes the charts to one file, one above another.
pub fn save(path: &Path, charts: &[Chart]) -> Result {
    save_drawn(path, svg(charts))
}

pub fn save_drawn(path: &Path, svg: Drawn<String>) -> Result {
    let place = path.display().to_string();
    output::save(path, svg.map_err(|cause| Error::Write { place, cause: io::Error::other(cause) })?)
}

pub type Drawn<T> = Result<T, DrawingAreaErrorKind<io::Error>>;

fn svg(charts: &[Chart]) -> Drawn<String> {
    let height = WIDTH / 2;
    let mut text = String::new();
    {
        let page =
            SVGBackend::with_string(&mut text, (WIDTH, height * charts.len() as u32)).into_drawing_area();
        page.fill(&WHITE)?;
        for (chart, panel) in charts.iter().zip(page.split_evenly((charts.len(), 1))) {
            chart.draw(&panel)?;
        }
        page.present()?;
    }
    Ok(text)
}

impl Chart {
    fn draw(&self, panel: &DrawingArea<SVGBackend, Shift>) -> Drawn<()> {
        let (title, body) = panel.split_vertically(TITLE_HEIGHT);
        title.margin(10, 0, 0, 0).titled(&printable(&self.title), (FONT, 24))?;
        let has_legend = self.series.iter().any(|series| !series.label.is_empty());
        let (legend, body) = body.split_vertically(if has_legend { LEGEND_HEIGHT } else { 0 });
        self.draw_legend(&legend)?;
        let (xs, ys) = self.axes();
        let mut chart = ChartBuilder::on(&body)
            .margin(MARGIN)
            .x_label_area_size(X_AXIS_HEIGHT)
            .y_label_area_size(Y_AXIS_WIDTH)
            .build_cartesian_2d(Axis(self.x_scale, xs.clone()), Axis(self.y_scale, ys.clone()))?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style((FONT, 16))
            .x_desc(printable(&self.x_label))
            .y_desc(printable(&self.y_label))
            .x_label_formatter(&|&x| self.x_scale.label(x, &xs))
            .y_label_formatter(&|&y| self.y_scale.label(y, &ys))
            .draw()?;
        for (series, colour) in self.series.iter().zip(COLOURS.into_iter().cycle()) {
            let crowded = series.points.len() > 1000;
            let stroke = colour.stroke_width(if crowded { 1 } else { 2 });
            let dot = |point| Circle::new(point, if crowded { 1 } else { 3 }, colour.filled());
            match series.mark {
                Mark::Line => chart.draw_series(LineSeries::new(self.places(series), stroke))?,
                Mark::Dots => chart.draw_series(self.places(series).map(dot))?,
            };
        }
        Ok(())
    }

    /// Lists the series in a strip of their own, where no data can be.
    fn draw_legend(&self, strip: &DrawingArea<SVGBackend, Shift>) -> Drawn<()> {
        let (style, mut x) = (TextStyle::from((FONT, 16)), (MARGIN + Y_AXIS_WIDTH) as i32);
        let entries = self.series.iter().zip(COLOURS.into_iter().cycle());
        for (series, colour) in entries.filter(|(series, _)| !series.label.is_empty()) {
            let label = printable(&series.label);
            strip.draw(&Rectangle::new([(x, 15), (x + 16, 21)], colour.filled()))?;
            strip.draw_text(&label, &style, (x + 22, 12))?;
            x += 48 + strip.estimate_text_size(&label, &style)?.0 as i32;
        }
        Ok(())
    }

    /// Where the points of a series lie on the axes, if they can be drawn.
    fn places(&self, series: &Series) -> impl Iterator<Item = (f64, f64)> {
        let places = series.points.iter().map(|&(x, y)| (self.x_scale.place(x), self.y_scale.place(y)));
        // The margin keeps the width of an axis finite too.
        places.filter(|(x, y)| x.abs() < 1e300 && y.abs() < 1e300)
    }

    /// Ranges that hold every point.
    fn axes(&self) -> (Range<f64>, Range<f64>) {
        let points = || self.series.iter().flat_map(|series| self.places(series));
        let (x, x_reach) = extent(points().map(|point| point.0));
        let (y, y_reach) = extent(points().map(|point| point.1));
        (x - x_reach..x + x_reach, y - y_reach..y + y_reach)
    }
}

/// The middle of `values`, and a distance from it that is above zero and goes a little past them.
pub fn extent(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let bounds = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    let (low, high) = bounds.unwrap_or_default();
    let middle = f64::midpoint(low, high);
    let reach = (0.53 * (high - low)).max(1e-9 * middle.abs());
    (middle, if reach > 1e-300 { reach } else { 1.0 })
}

/// A value with just the digits that tell it from its neighbours on `axis`.
pub fn tick(value: f64, axis: &Range<f64>) -> String {
    let decimals = 2 - (axis.end - axis.start).log10().floor() as i32;
    let rounded = (value * 10f64.powi(decimals)).round();
    let value: f64 = format!("{rounded}e{}", -decimals).parse().unwrap_or(value) + 0.0;
    if value == 0.0 || (1e-4..1e8).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

/// The backend escapes markup, but XML has no way to write these characters.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        let name = "<script>&\u{1}";
        let series = vec![Series::new(name, Mark::Line, [(0.0, 0.0), (1.0, 2.0)])];
        let chart = Chart {
            title: name.into(),
            x_label: name.into(),
            y_label: name.into(),
            series,
            ..Chart::default()
        };
        let text = svg(&[chart]).unwrap();
        assert_eq!(text.matches("&lt;script&gt;&amp; ").count(), 4);
    }

    #[test]
    fn any_numbers_can_be_drawn() {
        let values = [0.0, 1e-320, 1e-30, 1.0, 1.0 + f64::EPSILON, -1e17, 1e299, f64::MAX, f64::NAN];
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            let series = vec![Series::new("", Mark::Dots, [(a, a), (b, a)])];
            let charts = [Chart { series, ..Chart::default() }];
            assert!(!svg(&charts).unwrap().contains("NaN"), "{a} and {b}");
        }
    }

    #[test]
    fn values_that_span_decades_get_a_log_axis() {
        let (even, decades): (Vec<_>, Vec<_>) =
            (1..100).map(|step| (f64::from(step), 1.1f64.powi(step))).unzip();
        assert_eq!([&even, &decades].map(|values| Scale::suiting(values)), [Scale::Linear, Scale::Log]);
        let axis = -0.1..1.5;
        let labels: Vec<_> =
            Scale::Log.ticks(&axis).into_iter().map(|place| Scale::Log.label(place, &axis)).collect();
        assert_eq!(labels, ["1", "2", "5", "10", "20"]);
    }

    #[test]
    fn ticks_are_short() {
        assert_eq!([0.1 + 0.2, -1e-17].map(|value| tick(value, &(-1.0..1.0))), ["0.3", "0"]);
        assert_eq!(tick(3e-9, &(0.0..1e-8)), "3e-9");
    }
}
