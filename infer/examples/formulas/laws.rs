//! Laws of physics, sensor curves and textbook functions, with the range of each input.

use std::f64::consts::PI;

/// The ends of an input's range for fitting, then of the wider one for testing.
pub type Range = [f64; 4];

pub struct Law {
    pub name: &'static str,
    pub inputs: &'static [(&'static str, Range)],
    pub value: fn(&[f64]) -> f64,
}

macro_rules! laws {
    ($($name:ident($($input:ident: $range:expr),+) = $value:expr;)+) => {
        &[$(Law {
            name: stringify!($name),
            inputs: &[$((stringify!($input), $range)),+],
            value: |row| match *row {
                [$($input),+] => $value,
                _ => unreachable!("a value for each input"),
            },
        }),+]
    };
}

const A: Range = [1., 5., 0.5, 7.];
const B: Range = [1., 3., 0.7, 4.];
const LOW: Range = [1., 2., 0.5, 2.4];
const HIGH: Range = [3., 10., 2.6, 14.];
const SIGNED: Range = [-1., 1., -2., 2.];
const WIDE: Range = [-3., 3., -4., 4.];
const AIR: Range = [0., 40., -20., 60.];

fn sq(x: f64) -> f64 {
    x * x
}

/// The search was tuned on these.
pub const TUNING: &[Law] = laws! {
    gauss(x: B, m: B, s: B) = (-sq((x - m) / s) / 2.).exp() / ((2. * PI).sqrt() * s);
    lorentz_boost(x: [5., 10., 4., 12.], u: LOW, c: HIGH, t: LOW) = (x - u * t) / (1. - sq(u / c)).sqrt();
    dot_product(a: A, b: A, c: A, d: A, e: A, f: A) = a * d + b * e + c * f;
    potential_gap(g: A, m: A, n: A, r: A, s: A) = g * m * n * (1. / s - 1. / r);
    oscillator_energy(m: B, w: B, v: B, x: B) = m * (sq(w) + sq(v)) * sq(x) / 4.;
    cosine_rule(a: A, b: A, t: A) = (sq(a) + sq(b) - 2. * a * b * t.cos()).sqrt();
    grating(i: A, t: A, n: A) = i * sq((n * t / 2.).sin()) / sq((t / 2.).sin());
    doppler(c: HIGH, v: LOW, w: A) = w / (1. - v / c);
    relativistic_doppler(c: HIGH, v: LOW, w: A) = w * (1. + v / c) / (1. - sq(v / c)).sqrt();
    interference(a: A, b: A, d: A) = a + b + 2. * (a * b).sqrt() * d.cos();
    atmosphere(n: A, m: A, x: A, t: A, g: A, k: A) = n * (-m * g * x / (k * t)).exp();
    scattering(e: LOW, c: LOW, f: LOW, w: LOW, v: [3., 5., 2.8, 6.]) = e * c * sq(f) * w.powi(4) / sq(sq(w) - sq(v));
    conduction(k: A, s: A, t: A, a: A, d: A) = k * (t - s) * a / d;
    dipole_field(e: B, p: B, t: B, r: B) = 3. * p * t.cos() * t.sin() / (4. * PI * e * r.powi(3));
    polarisation(n: [0., 1., 0., 1.2], a: [0., 1., 0., 1.2], e: LOW, f: LOW) = n * a / (1. - n * a / 3.) * e * f;
    magnetisation(n: A, m: A, b: A, k: A, t: A) = n * m * (m * b / (k * t)).tanh();
    two_level(n: B, k: B, t: B, m: B, b: B) = n / (2. * (m * b / (k * t)).cosh());
    diode(i: A, q: LOW, v: LOW, k: LOW, t: LOW) = i * ((q * v / (k * t)).exp() - 1.);
    rabi(e: LOW, t: LOW, h: [1., 4., 0.8, 5.]) = sq((2. * PI * e * t / h / 4.).sin());
    band(u: A, k: A, d: A) = 2. * u * (1. - (k * d).cos());
    field_energy(m: A, x: A, y: A, z: A) = m * (sq(x) + sq(y) + sq(z)).sqrt();
    waveguide(w: [4., 6., 3.9, 8.], c: [1., 2., 0.5, 2.], d: [2., 4., 1.8, 5.]) = (sq(w / c) - sq(PI / d)).sqrt();
    van_der_waals(t: A, v: HIGH, a: A, b: LOW) = 8.314 * t / (v - b) - a / sq(v);
    rc_charge(ms: [0., 100., 0., 250.]) = 5. * (1. - (-ms / 33.).exp());
    cooling(s: [0., 600., 0., 1500.]) = 21.5 + 63. * (-s / 240.).exp();
    antoine(t: [1., 100., -10., 150.]) = 10f64.powf(8.07131 - 1730.63 / (233.426 + t));
    arrhenius(t: [280., 400., 250., 500.]) = 2.4e7 * (-52000. / (8.314 * t)).exp();
    michaelis_menten(s: [0.1, 20., 0., 60.]) = 3.7 * s / (2.4 + s);
    logistic(t: [0., 20., -5., 40.]) = 840. / (1. + (-0.55 * (t - 9.)).exp());
    ringing(t: [0., 5., 0., 8.]) = 2.5 * (-0.6 * t).exp() * (7.3 * t + 0.4).cos();
    divider_thermistor(adc: [300., 3700., 150., 3950.]) = 1. / (1. / 298.15 + (adc / (4095. - adc)).ln() / 3435.) - 273.15;
    path_loss(rssi: [-90., -40., -100., -30.]) = 10f64.powf((-59. - rssi) / 27.);
    humidity(t: AIR, rh: [20., 95., 5., 100.]) = 13.247 * (17.67 * t / (t + 243.5)).exp() * rh / (273.15 + t);
    wind_chill(t: [-30., 10., -45., 10.], v: [5., 80., 3., 120.]) = 13.12 + 0.6215 * t + (0.3965 * t - 11.37) * v.powf(0.16);
    low_pass(hz: [10., 5000., 1., 20000.]) = 1. / (1. + sq(hz / 723.)).sqrt();
    spectral_line(nm: [500., 600., 450., 650.]) = 0.2 + 3.1 * (-sq((nm - 546.) / 12.)).exp();
    nernst(t: [273., 333., 250., 373.], c: [0.01, 1., 0.001, 5.]) = 0.337 + 4.308e-5 * t * c.ln();
    hill(x: [0.1, 10., 0.01, 40.]) = 95. * x.powf(1.8) / (6.2 + x.powf(1.8));
    sutherland(t: [200., 800., 150., 1500.]) = 1.458e-6 * t.powf(1.5) / (t + 110.4);
    compton(e: B, m: B, c: B, t: B) = e / (1. + e / (m * sq(c)) * (1. - t.cos()));
    orbit(d: B, e: [0.1, 0.8, 0.05, 0.85], t: A, s: A) = d * (1. - sq(e)) / (1. + e * (t - s).cos());
    aberration(t: B, v: B, c: [4., 6., 3.5, 8.]) = (t.cos() - v / c) / (1. - v / c * t.cos());
    driven(q: B, e: B, m: B, w: [3., 5., 2.8, 6.], v: LOW) = q * e / (m * (sq(w) - sq(v)));
    anharmonic(x: B, w: B, t: B, a: B) = x * ((w * t).cos() + a * sq((w * t).cos()));
    transition(p: B, e: B, t: B, h: B, w: A, v: A) = p * e * t / h * sq(((w - v) * t / 2.).sin()) / sq((w - v) * t / 2.);
    tilt(n: B, t: B, p: B, e: B, k: B, h: B) = n * (1. + p * e * t.cos() / (k * h));
    impedance(r: A, w: B, l: B, c: B) = (sq(r) + sq(w * l - 1. / (w * c))).sqrt();
    friedmann(h: A, k: A, c: A, a: A, g: A) = 3. * (sq(h) + k * sq(c / a)) / (8. * PI * g);
    rutherford(z: LOW, a: A, e: B, t: B) = sq(z * a / (4. * e * sq((t / 2.).sin())));
    sellmeier(um: [0.4, 2., 0.3, 2.5]) = (1. + 1.04 * sq(um) / (sq(um) - 0.006) + 1.01 * sq(um) / (sq(um) - 103.56)).sqrt();
    two_decays(t: [0., 10., 0., 25.]) = 4. * (-1.3 * t).exp() + 1.5 * (-0.21 * t).exp();
    stern_volmer(t: AIR, tau: [20., 60., 15., 65.]) = (68. / tau - 1.) / (0.0031 + 1.2e-4 * t);
    chirp(x: SIGNED) = 0.3 * x * (2. * PI * x).sin();
    two_humps(x: WIDE, y: WIDE) = 1. / (1. + x.powi(-4)) + 1. / (1. + y.powi(-4));
    saddle(x: WIDE, y: WIDE) = x * y + ((x - 1.) * (y - 1.)).sin();
    area_sine(x: [0., 10., 0., 30.]) = x.asinh();
    three_logs(x: [0.1, 4., 0.05, 8.]) = (x + 1.).ln() + (sq(x) + 1.).ln() + x.ln();
    mixed_sines(x: SIGNED) = x.powi(3) + sq(x) + x + x.sin() + sq(x).sin();
    scaled_sines(x: SIGNED, y: SIGNED) = (1.5 * x).sin() * (0.5 * y).cos();
    rational(x: SIGNED) = (x + 1.).powi(3) / (sq(x) - x + 1.);
    bump(x: [0.3, 4., -0.2, 4.2], y: [0.3, 4., -0.2, 4.2]) = (-sq(x - 1.)).exp() / (1.2 + sq(y - 2.5));
};

/// The search was never tuned on these.
pub const HELD_OUT: &[Law] = laws! {
    pendulum(l: A, g: A) = 2. * PI * (l / g).sqrt();
};
