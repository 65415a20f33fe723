//! The paper's machine: an instruction for each city, and a memory of the cities visited.

use super::population::observe_edge;
use super::{Cities, City, Error, legs};
use crate::em::{Instruction, Machine, Model, Options, Smoothing, Weighting};
use crate::resume::Work;

/// A machine whose programs are tours. It improves nothing itself.
#[derive(Clone, Copy, Debug)]
pub struct Salesperson<'a> {
    cities: Cities<'a>,
    /// The mean and the spread of the Gaussian likelihood of a tour's length.
    lower_bound: f64,
    sigma: f64,
    /// Whether a tour teaches its edges in both directions, and not its n-grams as written.
    is_symmetric: bool,
    /// If the prior prefers near cities, the length of a typical short edge.
    reach: Option<f32>,
    work: Work,
}

impl<'a> Salesperson<'a> {
    /// One tree takes time in proportion to the square of this.
    pub const MAX_CITIES: usize = 1000;

    /// The machine as the paper has it, and its settings. The paper gives neither the lower bound,
    /// here half of each city's two shortest edges, nor sigma, here a thirtieth of that.
    pub fn paper(cities: Cities<'a>) -> Result<(Self, Options), Error> {
        cities.check()?;
        let count = cities.count();
        if count > Self::MAX_CITIES {
            return Err(Error::Count { count, limit: Self::MAX_CITIES });
        }
        if cities.asymmetry().is_some() {
            return Err(Error::Unsupported);
        }
        let two_shortest = |city: City| {
            let distances =
                (0..count as City).filter(|&other| other != city).map(|other| cities.distance(city, other));
            let mut shortest = heapless::Vec::<_, 2>::new();
            distances.for_each(|distance| super::kdtree::keep_least(&mut shortest, distance));
            shortest.iter().sum::<i64>() as f64
        };
        let lower_bound = (0..count as City).map(two_shortest).sum::<f64>() / 2.0;
        let machine = Self {
            cities,
            lower_bound,
            sigma: (lower_bound.abs() / 30.0).max(1.0),
            is_symmetric: false,
            reach: None,
            work: 0,
        };
        Ok((
            machine,
            Options { order: 3, width: 1 << 14, entries: 1 << 18, iterations: 20, ..Options::paper(count) },
        ))
    }

    /// The same machine with what works best: a round trip's symmetry, sampling, ranks and restarts.
    /// If it is `sighted`, its prior prefers near cities.
    pub fn tuned(cities: Cities<'a>, sighted: bool) -> Result<(Self, Options), Error> {
        let (machine, _) = Self::paper(cities)?;
        let count = cities.count();
        let (trust, retention, loyalty, patience) =
            if sighted { (0.5, 0.5, 0.2, 8) } else { (0.99, 0.3, 0.5, 15) };
        let options = Options {
            smoothing: Smoothing { trust: [0.0, trust, 0.0, 0.0, 0.0], caution: 0.0 },
            entries: count * (count + 1),
            width: 128,
            shortest: count,
            merge: false,
            weighting: Weighting::Rank { elite: 8 },
            retention,
            loyalty,
            patience,
            restarts: 20,
            ..Options::new(count)
        };
        let reach = sighted.then_some((machine.lower_bound / count as f64).max(1.0) as f32);
        Ok((Self { is_symmetric: true, reach, ..machine }, options))
    }
}

impl Machine for Salesperson<'_> {
    /// One more than the last city, and then a flag for each city visited.
    type Cell = u16;

    fn cells(&self) -> usize {
        self.cities.count() + 1
    }

    fn instructions(&self) -> u32 {
        self.cities.count() as u32
    }

    fn reset(&self, memory: &mut [u16]) {
        memory.fill(0);
    }

    fn is_valid(&self, memory: &[u16], city: Instruction) -> bool {
        memory[1 + city as usize] == 0
    }

    fn execute(&mut self, memory: &mut [u16], city: Instruction) {
        (memory[0], memory[1 + city as usize]) = (1 + city as u16, 1);
    }

    fn prior(&self, memory: &[u16], city: Instruction) -> f32 {
        match (self.reach, memory[0].checked_sub(1)) {
            (Some(reach), Some(last)) => {
                let nearness = reach / (reach + self.cities.distance(last.into(), city).max(0) as f32);
                let cube = nearness * nearness * nearness;
                (cube * cube).max(1e-20)
            }
            _ => 1.0 / self.cities.count() as f32,
        }
    }

    fn score(&mut self, tour: &[Instruction], _: &[u16], log_likelihoods: &mut [f64]) {
        // The prior measured every edge that this tour could have taken.
        let priors = if self.reach.is_some() { tour.len() * tour.len() / 2 } else { 0 };
        self.work += 5 * (tour.len() + priors) as Work;
        let excess = (self.cities.length(tour) as f64 - self.lower_bound) / self.sigma;
        log_likelihoods[0] = -excess * excess / 2.0;
    }

    fn teach(&mut self, model: &mut Model, tour: &[Instruction], weight: f32) {
        if self.is_symmetric {
            legs(tour).for_each(|(a, b)| observe_edge(model, a, b, weight));
        } else {
            model.observe(tour, weight);
        }
    }

    fn take_work(&mut self) -> Work {
        core::mem::take(&mut self.work)
    }
}
