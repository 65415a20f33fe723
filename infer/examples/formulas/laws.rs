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
    projectile(v: A, a: [0.1, 1.4, 0.05, 1.5], g: A) = sq(v) * (2. * a).sin() / g;
    rocket(v: A, m: HIGH, f: LOW, g: A, t: A) = v * (m / (m - f)).ln() - g * t;
    poiseuille(p: A, q: A, r: A, e: A, l: A) = PI * (p - q) * r.powi(4) / (8. * e * l);
    bernoulli(p: A, r: A, v: A, g: A, h: A) = p + r * sq(v) / 2. + r * g * h;
    lensmaker(n: [1.3, 2., 1.1, 2.5], r: A, s: A) = 1. / ((n - 1.) * (1. / r + 1. / s));
    bose_einstein(h: A, w: A, k: A, t: A) = 1. / ((h * w / (k * t)).exp() - 1.);
    fermi_dirac(e: A, m: A, k: B, t: B) = 1. / (((e - m) / (k * t)).exp() + 1.);
    maxwell_speed(v: B, m: B, t: B) = (2. / PI).sqrt() * (m / t).powf(1.5) * sq(v) * (-m * sq(v) / (2. * t)).exp();
    relativistic_energy(m: A, p: A, c: A) = (sq(p * c) + sq(m * sq(c))).sqrt();
    time_dilation(t: A, x: A, u: LOW, c: HIGH) = (t - u * x / sq(c)) / (1. - sq(u / c)).sqrt();
    snell(n: [0., 1., 0., 1.], t: A) = (n * t.sin()).asin();
    fresnel(n: A, m: A) = sq((n - m) / (n + m));
    coil_axis(i: A, r: A, z: A) = i * sq(r) / (2. * (sq(r) + sq(z)).powf(1.5));
    coaxial(e: A, l: A, a: LOW, b: HIGH) = 2. * PI * e * l / (b / a).ln();
    yukawa(g: A, m: B, r: B) = -sq(g) * (-m * r).exp() / r;
    lennard_jones(e: A, s: [0.8, 1.2, 0.7, 1.3], r: [1., 2., 0.9, 3.]) = 4. * e * ((s / r).powi(12) - (s / r).powi(6));
    morse(r: [0.5, 4., 0.3, 8.]) = 4.7 * sq(1. - (-1.9 * (r - 0.74)).exp());
    resonance(f: A, w: B, v: B, g: B) = f / (sq(sq(w) - sq(v)) + sq(g * v)).sqrt();
    capacitor_charge(v: A, t: A, r: A, c: A) = v * (1. - (-t / (r * c)).exp());
    terminal_speed(m: A, g: A, r: A, a: A, c: A) = (2. * m * g / (r * a * c)).sqrt();
    water_wave(g: A, k: B, h: [0.2, 2., 0.1, 3.]) = (g * k * (k * h).tanh()).sqrt();
    log_mean(a: HIGH, b: LOW) = (a - b) / (a / b).ln();
    elastic_collision(m: A, n: A, u: A, v: A) = ((m - n) * u + 2. * n * v) / (m + n);
    wheatstone(v: A, a: A, b: A, c: A, d: A) = v * (b / (a + b) - d / (c + d));
    gas_sensor(ratio: [0.3, 3., 0.1, 6.]) = 116.6 * ratio.powf(-2.769);
    light_resistor(adc: [100., 900., 30., 1000.]) = 500. * (adc / (1023. - adc)).powf(1.4);
    thermocouple(mv: [0., 20., 0., 40.]) = 25.08 * mv + 0.0786 * sq(mv) - 0.2503e-1 * mv.powi(3) + 8.3e-4 * mv.powi(4);
    tetens(t: AIR) = 0.61078 * (17.27 * t / (t + 237.3)).exp();
    ph_probe(mv: [-300., 300., -420., 420.], t: AIR) = 7. - mv / (0.19842 * (t + 273.15));
    conductivity(us: [50., 2000., 10., 5000.], t: AIR) = us / (1. + 0.0191 * (t - 25.));
    air_density(pa: [8e4, 1.05e5, 5e4, 1.1e5], t: AIR) = pa / (287.058 * (t + 273.15));
    sea_sound(t: [2., 30., -2., 35.], s: [25., 40., 0., 45.], z: [0., 1000., 0., 4000.]) = 1449.2 + 4.6 * t - 0.055 * sq(t) + (1.34 - 0.01 * t) * (s - 35.) + 0.016 * z;
    hot_wire(u: [0.5, 20., 0.1, 50.]) = (1.45 + 0.82 * u.powf(0.45)).sqrt();
    orifice(pa: [10., 2000., 1., 5000.], t: AIR) = 0.043 * (pa * (t + 273.15)).sqrt();
    gompertz(t: [0., 30., -5., 60.]) = 12. * (-4.2 * (-0.23 * t).exp()).exp();
    weibull(t: [1., 3000., 0., 6000.]) = 1. - (-(t / 1500.).powf(1.7)).exp();
    lorentzian(hz: [900., 1100., 700., 1300.]) = 0.1 + 5. / (1. + sq((hz - 1013.) / 14.));
    tide(hours: [0., 48., 0., 96.]) = 2.1 + 1.3 * (0.5059 * hours + 1.1).sin();
    battery(q: [0., 2.2, 0., 2.35]) = 3.7 - 0.012 / (2.5 - q) + 0.45 * (-3.1 * q).exp();
};
