//! Charts as SVG files.

use std::io;
use std::ops::Range;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::error::{Error, Result};
use crate::output;

const WIDTH: u32 = 1000;
const MARGIN: u32 = 24;
const TITLE_HEIGHT: u32 = 30;
const X_AXIS_HEIGHT: u32 = 50;
const Y_AXIS_WIDTH: u32 = 90;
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

    fn finite_points(&self) -> impl Iterator<Item = (f64, f64)> {
        // The margin keeps the width of an axis finite too.
        self.points.iter().copied().filter(|(x, y)| x.abs() < 1e300 && y.abs() < 1e300)
    }
}

#[derive(Default)]
pub struct Chart {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub series: Vec<Series>,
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
        let (xs, ys) = self.axes();
        let mut chart = ChartBuilder::on(&body)
            .margin(MARGIN)
            .x_label_area_size(X_AXIS_HEIGHT)
            .y_label_area_size(Y_AXIS_WIDTH)
            .build_cartesian_2d(xs.clone(), ys.clone())?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style((FONT, 16))
            .x_desc(printable(&self.x_label))
            .y_desc(printable(&self.y_label))
            .x_label_formatter(&|&x| tick(x, &xs))
            .y_label_formatter(&|&y| tick(y, &ys))
            .draw()?;
        for (series, colour) in self.series.iter().zip(COLOURS.into_iter().cycle()) {
            let crowded = series.points.len() > 1000;
            let stroke = colour.stroke_width(if crowded { 1 } else { 2 });
            let dot = |point| Circle::new(point, if crowded { 1 } else { 3 }, colour.filled());
            let drawn = match series.mark {
                Mark::Line => chart.draw_series(LineSeries::new(series.finite_points(), stroke))?,
                Mark::Dots => chart.draw_series(series.finite_points().map(dot))?,
            };
            if !series.label.is_empty() {
                let swatch = move |(x, y)| Rectangle::new([(x, y - 3), (x + 16, y + 3)], colour.filled());
                drawn.label(printable(&series.label)).legend(swatch);
            }
        }
        if self.series.iter().any(|series| !series.label.is_empty()) {
            chart
                .configure_series_labels()
                .position(SeriesLabelPosition::UpperRight)
                .label_font((FONT, 16))
                .background_style(WHITE.mix(0.8))
                .draw()?;
        }
        Ok(())
    }

    /// Ranges that hold every point.
    fn axes(&self) -> (Range<f64>, Range<f64>) {
        let points = || self.series.iter().flat_map(Series::finite_points);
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
        let chart = Chart { title: name.into(), x_label: name.into(), y_label: name.into(), series };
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
    fn ticks_are_short() {
        assert_eq!([0.1 + 0.2, -1e-17].map(|value| tick(value, &(-1.0..1.0))), ["0.3", "0"]);
        assert_eq!(tick(3e-9, &(0.0..1e-8)), "3e-9");
    }
}
