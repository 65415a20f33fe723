//! A table of means and deviations, as Markdown and as an SVG plot.

use std::fmt::{self, Display, Formatter};

use anyhow::Result;
use plotters::prelude::*;

const FONT: &str = "sans-serif";
/// Colour-blind readers can tell these apart.
const COLOURS: [RGBColor; 3] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0), RGBColor(0, 158, 115)];

/// A mean, with the sample standard deviation if there are two values or more.
#[derive(Clone, Copy)]
pub struct Spread {
    mean: f64,
    deviation: Option<f64>,
}

impl Spread {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let values: Vec<_> = values.collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, deviation: (count > 1.0).then(|| (squares / (count - 1.0)).sqrt()) }
    }

    pub fn mean_only(self) -> Self {
        Self { deviation: None, ..self }
    }

    fn whisker(self) -> [f64; 2] {
        let deviation = self.deviation.unwrap_or(0.0);
        [(self.mean - deviation).max(0.0), self.mean + deviation]
    }
}

impl Display for Spread {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.mean.fmt(f)?;
        self.deviation.map_or(Ok(()), |deviation| f.write_str(" ± ").and_then(|()| deviation.fmt(f)))
    }
}

pub struct Column {
    pub name: &'static str,
    /// One for each row.
    pub cells: Vec<Spread>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Rows go down the page, each with a bar for every column.
    Bars,
    /// Rows go across the page, and each column is a line.
    Lines,
}

pub struct Figure {
    pub title: &'static str,
    /// What the rows are.
    pub heading: &'static str,
    pub rows: Vec<String>,
    pub columns: Vec<Column>,
    pub style: Style,
    pub decimals: usize,
}

impl Display for Figure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "| {} |", self.heading)?;
        self.columns.iter().try_for_each(|column| write!(f, " {} |", column.name))?;
        writeln!(f, "\n|---|{}", "--:|".repeat(self.columns.len()))?;
        for (at, row) in self.rows.iter().enumerate() {
            write!(f, "| {row} |")?;
            self.columns
                .iter()
                .try_for_each(|column| write!(f, " {:.*} |", self.decimals, column.cells[at]))?;
            writeln!(f)?;
        }
        Ok(())
    }
}

pub fn svg(figure: &Figure, title: &str) -> Result<String> {
    let mut text = String::new();
    let height = if figure.style == Style::Bars { 160 + 36 * figure.rows.len() as u32 } else { 480 };
    draw(figure, title, &SVGBackend::with_string(&mut text, (900, height)).into_drawing_area())?;
    Ok(text)
}

fn draw(figure: &Figure, title: &str, page: &DrawingArea<SVGBackend, plotters::coord::Shift>) -> Result<()> {
    let (bars, count) = (figure.style == Style::Bars, figure.rows.len());
    let cells = figure.columns.iter().flat_map(|column| &column.cells);
    // The room past the largest value is for the legend.
    let values = 0.0..1.4 * cells.map(|cell| cell.whisker()[1]).fold(1.0, f64::max);
    // Bars count their rows downward.
    let point = |row: f64, value: f64| if bars { (value, -row) } else { (row, value) };
    let last = count as f64 - 0.5;
    let (xs, ys) = if bars { (values, -last..0.5) } else { (-0.5..last, values) };
    let name = |&row: &f64| figure.rows.get(row.abs().round() as usize).cloned().unwrap_or_default();

    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(page)
        .caption(title, (FONT, 22))
        .margin(20)
        .x_label_area_size(50)
        .y_label_area_size(if bars { 170 } else { 50 })
        .build_cartesian_2d(xs, ys)?;
    let mut mesh = chart.configure_mesh();
    mesh.max_light_lines(0).bold_line_style(BLACK.mix(0.08)).label_style((FONT, 16));
    if bars {
        mesh.disable_y_mesh().y_labels(count + 1).y_label_formatter(&name).draw()?;
    } else {
        mesh.x_desc(figure.heading).x_labels(count + 1).x_label_formatter(&name).draw()?;
    }

    let thickness = 0.8 / figure.columns.len() as f64;
    for (at, (column, colour)) in figure.columns.iter().zip(COLOURS).enumerate() {
        let shift = if bars { thickness * (at as f64 + 0.5) - 0.4 } else { 0.0 };
        let cells = || column.cells.iter().enumerate().map(|(row, cell)| (row as f64 + shift, cell));
        let drawn = if bars {
            let corners =
                |row, value| [point(row - thickness / 2.0, 0.0), point(row + thickness / 2.0, value)];
            chart.draw_series(
                cells().map(|(row, cell)| Rectangle::new(corners(row, cell.mean), colour.filled())),
            )?
        } else {
            let means = cells().map(|(row, cell)| point(row, cell.mean));
            chart.draw_series(LineSeries::new(means, colour.filled().stroke_width(2)).point_size(3))?
        };
        drawn.label(column.name).legend(move |(x, y)| Circle::new((x + 8, y), 5, colour.filled()));
        let ink = if bars { BLACK } else { colour };
        chart.draw_series(
            cells().map(|(row, cell)| PathElement::new(cell.whisker().map(|end| point(row, end)), ink)),
        )?;
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .label_font((FONT, 16))
        .draw()?;
    Ok(page.present()?)
}
