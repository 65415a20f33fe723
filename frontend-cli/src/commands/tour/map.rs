//! Draws a tour over its cities.

use std::ops::Range;

use exempla_core::tour::{City, Point, Route};
use plotters::prelude::*;

use crate::plot::{COLOURS, Drawn, FONT, extent, printable, tick};

/// In pixels, as are the sizes below.
const WIDTH: u32 = 1000;
const MARGIN: u32 = 24;
const TITLE_HEIGHT: u32 = 30;
const X_AXIS_HEIGHT: u32 = 50;
const Y_AXIS_WIDTH: u32 = 90;
const AREA_WIDTH: f64 = (WIDTH - 2 * MARGIN - Y_AXIS_WIDTH) as f64;
const LEAST_HEIGHT: f64 = 300.0;
const NAME_HEIGHT: i32 = 13;
const LETTER_WIDTH: i32 = 7;
/// Between a dot and its name.
const GAP: i32 = 5;
/// In characters.
const LONGEST_NAME: usize = 32;
/// Past so many cities the marks are thin, then there are no names, and then dots would hide the line.
const MOST_BOLD: usize = 1000;
const MOST_NAMED: usize = 1000;
const MOST_DOTS: usize = 5000;
/// Near a pole, a degree of longitude is drawn no shorter than this share of one of latitude.
const LEAST_SQUEEZE: f64 = 0.2;

type Spot = (f64, f64);

/// Where to draw the cities.
pub struct Map {
    points: Vec<Spot>,
    is_earth: bool,
}

impl Map {
    pub fn flat(points: &[Point]) -> Self {
        Self { points: points.iter().map(|&[x, y, _]| (x, y)).collect(), is_earth: false }
    }

    /// From latitudes and longitudes in degrees.
    pub fn geographic(points: &[Point]) -> Self {
        Self { points: points.iter().map(|&[y, x, _]| (x, y)).collect(), is_earth: true }
    }

    /// The points to draw. The globe is cut where it has no cities for longest, so longitudes may pass 180.
    fn spots(&self) -> Vec<Spot> {
        if !self.is_earth {
            return self.points.clone();
        }
        let mut longitudes: Vec<_> = self.points.iter().map(|point| wrapped(point.0)).collect();
        longitudes.sort_unstable_by(f64::total_cmp);
        let round_the_back =
            longitudes.first().zip(longitudes.last()).map(|(&west, east)| (west + 360.0 - east, west));
        let gaps = longitudes.windows(2).map(|pair| (pair[1] - pair[0], pair[1])).chain(round_the_back);
        let west = gaps.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, west)| west);
        let unrolled = |x: f64| if x < west { x + 360.0 } else { x };
        self.points.iter().map(|&(x, y)| (unrolled(wrapped(x)), y)).collect()
    }

    /// Ranges that hold every spot and keep shapes true, and the height of the area that shows them.
    fn axes(&self, spots: &[Spot]) -> (Range<f64>, Range<f64>, f64) {
        let (x, x_reach) = extent(spots.iter().map(|spot| spot.0));
        let (y, y_reach) = extent(spots.iter().map(|spot| spot.1));
        // A single value has no extent of its own to show.
        let is_flat = |axis: fn(&Spot) -> f64| spots.iter().all(|spot| axis(spot) == axis(&spots[0]));
        let (x_reach, y_reach) = match (is_flat(|spot| spot.0), is_flat(|spot| spot.1)) {
            (true, false) => (0.0, y_reach),
            (false, true) => (x_reach, 0.0),
            _ => (x_reach, y_reach),
        };
        let squeeze = if self.is_earth { y.to_radians().cos().max(LEAST_SQUEEZE) } else { 1.0 };
        let height = (AREA_WIDTH * y_reach / (x_reach * squeeze)).clamp(LEAST_HEIGHT, AREA_WIDTH);
        let y_reach = y_reach.max(x_reach * squeeze * height / AREA_WIDTH);
        let x_reach = y_reach * AREA_WIDTH / height / squeeze;
        if !self.is_earth {
            return (x - x_reach..x + x_reach, y - y_reach..y + y_reach, height);
        }
        let x_reach = x_reach.min(180.0);
        let south = (y - y_reach).clamp(-90.0, 89.0);
        let north = (y + y_reach).clamp(-89.0, 90.0);
        (x - x_reach..x + x_reach, south.min(y)..north.max(y), height)
    }

    /// The tour as lines. On the Earth, a leg that is shorter round the back leaves by one side and returns by the other.
    fn lines(&self, spots: &[Spot], route: Route, order: &[City], xs: &Range<f64>) -> Vec<Vec<Spot>> {
        let mut lines = Vec::new();
        let mut line = vec![spots[order[0] as usize]];
        for (from, to) in route.legs(order).map(|(a, b)| (spots[a as usize], spots[b as usize])) {
            if self.is_earth && (to.0 - from.0).abs() > 180.0 {
                let (turn, exit, entry) =
                    if to.0 < from.0 { (360.0, xs.end, xs.start) } else { (-360.0, xs.start, xs.end) };
                let latitude = |x: f64| from.1 + (to.1 - from.1) * (x - from.0) / (to.0 + turn - from.0);
                line.push((exit, latitude(exit)));
                lines.push(std::mem::replace(&mut line, vec![(entry, latitude(entry + turn))]));
            }
            line.push(to);
        }
        lines.push(line);
        lines
    }

    /// The first city is marked by its colour.
    pub fn svg(&self, title: &str, route: Route, order: &[City], names: &[String]) -> Drawn<String> {
        let spots = self.spots();
        let (xs, ys, height) = self.axes(&spots);
        let (x_label, y_label) = if self.is_earth { ("longitude", "latitude") } else { ("x", "y") };
        let is_bold = order.len() <= MOST_BOLD;
        let mut text = String::new();
        {
            let size = (WIDTH, height as u32 + 2 * MARGIN + TITLE_HEIGHT + X_AXIS_HEIGHT);
            let page = SVGBackend::with_string(&mut text, size).into_drawing_area();
            page.fill(&WHITE)?;
            let (heading, body) = page.split_vertically(TITLE_HEIGHT);
            heading.margin(10, 0, 0, 0).titled(&printable(title), (FONT, 24))?;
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
                .x_desc(x_label)
                .y_desc(y_label)
                .x_label_formatter(&|&x| tick(if self.is_earth { wrapped(x) } else { x }, &xs))
                .y_label_formatter(&|&y| tick(y, &ys))
                .draw()?;
            for line in self.lines(&spots, route, order, &xs) {
                chart.draw_series(LineSeries::new(
                    line,
                    COLOURS[0].stroke_width(if is_bold { 2 } else { 1 }),
                ))?;
            }
            let dot = |&city: &City| {
                Circle::new(spots[city as usize], if is_bold { 3 } else { 1 }, COLOURS[1].filled())
            };
            chart.draw_series(order[1..].iter().filter(|_| order.len() <= MOST_DOTS).map(dot))?;
            chart.draw_series([Circle::new(spots[order[0] as usize], 6, COLOURS[2].filled())])?;

            let mut taken = Vec::new();
            for &city in order.iter().filter(|_| (1..=MOST_NAMED).contains(&names.len())) {
                let name = shortened(&names[city as usize]);
                if let Some(corner) = place(chart.backend_coord(&spots[city as usize]), &name, &mut taken) {
                    page.draw(&Text::new(name, corner, (FONT, NAME_HEIGHT + 2)))?;
                }
            }
            page.present()?;
        }
        Ok(text)
    }
}

/// The same longitude, from -180 to 180.
fn wrapped(longitude: f64) -> f64 {
    if longitude.abs() <= 180.0 { longitude } else { (longitude + 180.0).rem_euclid(360.0) - 180.0 }
}

fn shortened(name: &str) -> String {
    let kept: String = name.chars().take(LONGEST_NAME).collect();
    printable(&kept) + if kept.len() < name.len() { "…" } else { "" }
}

/// The top left corner for a name beside a dot, where it is on the page and covers no name that has `taken`
/// its room. A name with no such place is left out.
fn place((x, y): (i32, i32), name: &str, taken: &mut Vec<[i32; 3]>) -> Option<(i32, i32)> {
    let width = LETTER_WIDTH * name.chars().count() as i32;
    let is_free = |&(left, top): &(i32, i32)| {
        let covers = |&[from, to, other]: &[i32; 3]| {
            left < to && from < left + width && (top - other).abs() < NAME_HEIGHT
        };
        width > 0 && left >= 0 && left + width <= WIDTH as i32 && !taken.iter().any(covers)
    };
    let tops = [y - GAP - NAME_HEIGHT, y + GAP];
    let (left, top) =
        [x + GAP, x - GAP - width].into_iter().flat_map(|left| tops.map(|top| (left, top))).find(is_free)?;
    taken.push([left, left + width, top]);
    Some((left, top))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_points_can_be_drawn() {
        let values = [0.0, 1e-320, 1e-30, 1.0, 1.0 + f64::EPSILON, 90.0, -90.0, 180.0, -360.0, 1e12];
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            for points in [[[a, a, 0.0], [b, a, 0.0]], [[a, a, 0.0], [a, b, 0.0]]] {
                for map in [Map::flat(&points), Map::geographic(&points)] {
                    assert!(
                        !map.svg("", Route::default(), &[0, 1], &[]).unwrap().contains("NaN"),
                        "{a} and {b}"
                    );
                }
            }
        }
    }

    #[test]
    fn a_tour_round_the_world_leaves_by_one_side_and_returns_by_the_other() {
        let map = Map::geographic(&[[0.0, -110.0, 0.0], [80.0, 0.0, 0.0], [-60.0, 110.0, 0.0]]);
        let spots = map.spots();
        let (xs, ys, _) = map.axes(&spots);
        let lines = map.lines(&spots, Route::default(), &[0, 1, 2], &xs);
        assert_eq!((lines[0][3].0, lines[1][0].0, lines[1][1]), (xs.end, xs.start, (-110.0, 0.0)));
        assert!(-90.0 <= ys.start && ys.end <= 90.0);
    }
}
