//! Solves for formulas outright: a sparse linear relation between a function of the target and
//! terms, their logarithms, or their products with the target.

use bytemuck::Zeroable;

use super::bank::{ONE, Term};
use super::columns::{self, multiply, multiply_by, set};
use super::cost::FREE_BITS;
use super::math;
use super::scan::Picks;
use super::squares::MAX_COLUMNS;
use super::tidy::Freedom;
use super::transform::Transform;
use super::tree::{Formula, Function, MAX_INPUTS, Node, Number};
use super::worker::Attempt;

/// How the columns of a relation are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Picked from the bank one or two at a time.
    Sparse,
    /// The same, above and below a fraction line.
    SparseRatio,
    /// Picked from the bank, on top of a quadratic in the inputs.
    Mixed,
    /// Every product of a few features, up to some degree.
    Polynomial,
    /// The same, above and below a fraction line.
    Rational,
}

/// What a term does in a relation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Summand,
    /// It is a summand of the denominator.
    Divisor,
    /// Its logarithm is a summand, so it is a factor of the target.
    Factor,
}

const ROLES: [Role; 3] = [Role::Summand, Role::Divisor, Role::Factor];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Bank(u32),
    Monomial(Powers),
}

/// The power of each feature, in four bits to spare a small device's stack.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Powers([u8; MAX_INPUTS / 2]);

impl Powers {
    fn new(powers: [u8; MAX_INPUTS]) -> Self {
        Self(core::array::from_fn(|pair| powers[2 * pair] | powers[2 * pair + 1] << 4))
    }

    fn each(self) -> impl Iterator<Item = u8> {
        self.0.into_iter().flat_map(|pair| [pair & 15, pair >> 4])
    }
}

type Column = (Role, Source);
/// A function, and a bit for each input that is seen through it.
type View = (Function, u16);
const PLAIN_VIEW: View = (Function::Log, 0);

/// The worker's spare columns: the weights, and the transformed target times them.
const WEIGHT: usize = 0;
const WEIGHTED: usize = 1;
pub const SPARE_COLUMNS: usize = 2;
/// The most columns that become a formula, unless there are more inputs.
const MOST_KEPT: usize = 14;

struct Relation<'r, 'a, 'm> {
    attempt: &'r mut Attempt<'a, 'm>,
    transform: Transform,
    /// The denominator's term whose coefficient is one.
    pivot: usize,
    features: heapless::Vec<u32, MAX_INPUTS>,
    columns: heapless::Vec<Column, MAX_COLUMNS>,
}

impl Attempt<'_, '_> {
    /// Considers the formula of a linear relation. As the bank grows, a plain polynomial is also tried
    /// in the logarithms of all inputs, and in a function of each.
    pub async fn solve(&mut self, transform: Transform, method: Method) {
        let inputs = self.sample.inputs.count();
        let functions: &[Function] = match self.terms {
            _ if !self.is_plain || !matches!(method, Method::Polynomial | Method::Rational) => &[],
            ..100 => &[],
            100..1000 => &[Function::Log],
            _ => &[Function::Cos, Function::Sin, Function::Exp],
        };
        let masks =
            (0..inputs).map(|input| 1 << input).filter(|_| (2..=4).contains(&inputs)).chain([u16::MAX]);
        let views = functions.iter().flat_map(|&function| masks.clone().map(move |mask| (function, mask)));
        // Noise hides that a denominator lacks a constant, so each input gets a turn in its place.
        let has_pivots =
            method == Method::Rational && functions == [Function::Log] && (2..=5).contains(&inputs);
        let pivots = (1..=inputs).filter(|_| has_pivots).map(|pivot| (PLAIN_VIEW, pivot));
        for (view, pivot) in core::iter::once(PLAIN_VIEW).chain(views).map(|view| (view, ONE)).chain(pivots) {
            let (features, columns) = Default::default();
            let mut relation = Relation { attempt: self, transform, pivot, features, columns };
            let solved =
                relation.solve(method, view).await.and_then(|formula| self.tools.fitter.prepare(&formula));
            if let Some(loose) = &solved.map(|formula| formula.loosened(Freedom::Coefficients)) {
                self.consider(loose).await;
            }
        }
    }
}

impl Relation<'_, '_, '_> {
    async fn solve(&mut self, method: Method, view: View) -> Option<Formula> {
        self.attempt.tools.pause().await;
        self.weigh()?;
        match method {
            Method::Sparse | Method::SparseRatio | Method::Mixed => {
                if method == Method::Mixed {
                    self.choose_features(view)?;
                    self.expand(&[Role::Summand], if self.features.len() > 5 { 1 } else { 2 });
                }
                let role = match method {
                    Method::Sparse if self.transform == Transform::Log => Role::Factor,
                    Method::SparseRatio => Role::Divisor,
                    _ => Role::Summand,
                };
                self.pursue(role).await;
            }
            Method::Polynomial | Method::Rational => {
                let (roles, highest) = match method {
                    Method::Rational => (&ROLES[..2], if self.pivot == ONE { 4 } else { 2 }),
                    _ => (&ROLES[..1], 8),
                };
                let degree =
                    if self.attempt.is_plain { highest } else { 1 + self.attempt.random.below(highest) };
                self.choose_features(view)?;
                self.expand_over_pivots(roles, degree);
            }
        }
        self.attempt.tools.pause().await;
        self.prune();
        self.formula()
    }

    /// Weights each row so that an error in the relation counts as the error in the target would.
    fn weigh(&mut self) -> Option<()> {
        let Attempt { sample, tools, .. } = &mut *self.attempt;
        if matches!(self.transform, Transform::Power(2 | -2))
            && sample.bounds.0 < 0.0
            && sample.bounds.1 > 0.0
        {
            return None;
        }
        for (at, (&y, weight)) in sample.target.iter().zip(sample.weights).enumerate() {
            let (value, slope) = if *weight == 0.0 { (0.0, 0.0) } else { self.transform.of(y) };
            let weight = if slope.is_infinite() && y == 0.0 { 0.0 } else { weight * slope.abs() };
            (tools.spare[WEIGHT][at], tools.spare[WEIGHTED][at]) = (weight, weight * value);
        }
        tools.fitter.work += 8 * sample.padded() as u64;
        columns::range(sample.level, &tools.spare[WEIGHTED]).map(drop)
    }

    fn restart(&mut self) {
        let Attempt { sample, bank, tools, .. } = &mut *self.attempt;
        multiply(
            sample.level,
            tools.fitter.basis.restart(),
            &tools.spare[WEIGHTED],
            &bank.values[self.pivot],
        );
        for column in core::mem::take(&mut self.columns) {
            self.add(column);
        }
    }

    fn multiplier(role: Role) -> usize {
        if role == Role::Divisor { WEIGHTED } else { WEIGHT }
    }

    fn add(&mut self, column @ (role, source): Column) -> bool {
        let Attempt { sample, bank, tools, .. } = &mut *self.attempt;
        let (level, out) = (sample.level, tools.fitter.basis.next());
        out.copy_from_slice(&tools.spare[Self::multiplier(role)]);
        match source {
            Source::Bank(term) if role == Role::Factor => multiply_by(level, out, &bank.logs[term as usize]),
            Source::Bank(term) => multiply_by(level, out, &bank.values[term as usize]),
            Source::Monomial(powers) => {
                for (&feature, power) in
                    self.features.iter().zip(powers.each()).filter(|&(_, power)| power > 0)
                {
                    let feature = &bank.values[feature as usize];
                    set!(level, out, |old; feature| old * math::whole_power(feature, power.into()));
                }
            }
        }
        let is_added = tools.fitter.basis.push();
        self.columns.extend(is_added.then_some(column));
        is_added
    }

    fn is_exact(&self) -> bool {
        self.attempt.tools.fitter.basis.squares() < self.floor()
    }

    /// Transforms and cancellation leave more rounding than a direct fit does.
    fn floor(&self) -> f64 {
        100.0 * self.attempt.sample.floor()
    }

    fn room(&self) -> usize {
        let Attempt { sample, tools, .. } = &*self.attempt;
        tools.fitter.basis.capacity().min(2 * sample.rows / 3 + 1).saturating_sub(self.columns.len())
    }

    fn accepts(role: Role, index: usize, term: &Term, pivot: usize) -> bool {
        match role {
            Role::Summand => true,
            // Sums below the line would satisfy identities that say nothing about the target.
            Role::Divisor => index != pivot && !term.has(Term::SUM),
            Role::Factor => !term.has(Term::ZERO),
        }
    }

    /// Adds the best summand or term in the `other` role, again and again.
    async fn pursue(&mut self, other: Role) {
        let roles = &[Role::Summand, other][..if other == Role::Summand { 1 } else { 2 }];
        let Attempt { sample, bank, terms, is_plain, random, .. } = &mut *self.attempt;
        let (inputs, terms, is_plain) = (sample.inputs.count(), *terms, *is_plain);
        if other == Role::Divisor && !is_plain && random.chance(0.6) {
            let simple = bank.terms().iter().enumerate().take(1 + inputs * (1 + random.below(6)));
            self.pivot =
                random.pick(simple.filter(|(_, term)| !term.has(Term::SUM))).map_or(ONE, |(index, _)| index);
        }
        let forces_inputs = if other == Role::Factor {
            is_plain || random.chance(0.85)
        } else {
            !is_plain && random.chance(0.2)
        };
        let turns = if terms > 3000 {
            2
        } else if is_plain {
            5
        } else {
            1 + random.below(8)
        };
        self.restart();
        self.add((Role::Summand, Source::Bank(ONE as u32)));
        for input in (1..=inputs).filter(|_| forces_inputs) {
            if Self::accepts(other, input, &self.attempt.bank.terms()[input], self.pivot) && self.room() > 0 {
                self.add((other, Source::Bank(input as u32)));
            }
        }
        for turn in 0..turns {
            let Some((column, is_final)) = self.best_column(roles).await.filter(|_| self.room() > 0) else {
                return;
            };
            if !is_final && turn < 3 && self.room() > 1 && self.close_with_pair(roles).await {
                return;
            }
            self.add(column);
        }
    }

    /// The next column, and whether it should leave next to nothing.
    async fn best_column(&mut self, roles: &[Role]) -> Option<(Column, bool)> {
        if self.is_exact() {
            return None;
        }
        let Attempt { sample, bank, terms, is_plain, random, tools, .. } = &mut *self.attempt;
        let mut picks = Picks::<Column, 4>::new();
        for &role in roles {
            tools.pause().await;
            let columns = if role == Role::Factor { &bank.logs } else { &bank.values };
            tools.scanner.multiplier().copy_from_slice(&tools.spare[Self::multiplier(role)]);
            tools.scanner.aim(&tools.fitter.basis);
            let describe = |index: usize| {
                let term = &bank.terms()[index];
                Self::accepts(role, index, term, self.pivot)
                    .then_some((term.bits, (role, Source::Bank(index as u32))))
            };
            tools.scanner.test(columns, 0..*terms, describe, &mut picks);
        }
        let is_final = picks.0.first()?.gain > 12.0 * sample.rows as f32;
        let rank = if is_final || *is_plain || random.chance(0.5) { 0 } else { random.below(picks.0.len()) };
        Some((picks.0[rank].item, is_final))
    }

    async fn close_with_pair(&mut self, roles: &[Role]) -> bool {
        let Attempt { bank, terms, random, tools, .. } = &mut *self.attempt;
        tools.scanner.begin_pairs(&tools.fitter.basis, roles.len() * *terms, random);
        for &role in roles {
            tools.pause().await;
            let columns = if role == Role::Factor { &bank.logs } else { &bank.values };
            tools.scanner.multiplier().copy_from_slice(&tools.spare[Self::multiplier(role)]);
            tools.scanner.aim_at_pairs(&tools.fitter.basis);
            let accepts = |index: usize| Self::accepts(role, index, &bank.terms()[index], self.pivot);
            tools.scanner.match_up(columns, *terms, |index| {
                accepts(index).then_some((index as u32) << 2 | role as u32)
            });
        }
        let Some(pair) = tools.scanner.pair() else { return false };
        let (before, len) = (tools.fitter.basis.squares(), self.columns.len());
        pair.into_iter()
            .for_each(|label| _ = self.add((ROLES[label as usize & 3], Source::Bank(label >> 2))));
        let closes = self.attempt.tools.fitter.basis.squares() < 1e-6 * before;
        if !closes {
            self.columns.truncate(len);
            self.restart();
        }
        closes
    }

    /// A denominator may lack a constant. Its columns then depend on each other, and one of the
    /// features takes the constant's place.
    fn expand_over_pivots(&mut self, roles: &[Role], degree: usize) {
        let (features, is_ratio) = (self.features.clone(), roles.contains(&Role::Divisor));
        if is_ratio && !self.attempt.is_plain && self.attempt.random.chance(0.4) {
            self.pivot = features[self.attempt.random.below(features.len())] as usize;
        }
        let mut pivots = features.iter().filter(|_| is_ratio);
        while !self.expand(roles, degree)
            && !self.is_exact()
            && let Some(&pivot) = pivots.next()
        {
            self.pivot = pivot as usize;
            self.columns.clear();
        }
    }

    /// Adds every product of the features, degree by degree. Says whether they were independent.
    fn expand(&mut self, roles: &[Role], degree: usize) -> bool {
        self.restart();
        let (mut pivot, mut is_independent) = ([0; MAX_INPUTS], true);
        (0..).zip(&self.features).for_each(|(at, &feature)| {
            pivot[at] = u8::from(feature as usize == self.pivot && self.pivot != ONE)
        });
        for powers in monomials(self.features.len())
            .take_while(|powers| usize::from(powers.iter().sum::<u8>()) <= degree)
        {
            for &role in roles.iter().filter(|&&role| role == Role::Summand || powers != pivot) {
                if self.room() == 0 || self.is_exact() {
                    return is_independent;
                }
                is_independent &= self.add((role, Source::Monomial(Powers::new(powers))));
            }
        }
        is_independent
    }

    /// The inputs, of which some may give way to, or be joined by, a simple term.
    fn choose_features(&mut self, (function, mask): View) -> Option<()> {
        const LOG: Node = Node::Call(Function::Log);
        let Attempt { sample, bank, is_plain, random, .. } = &mut *self.attempt;
        let inputs = sample.inputs.count();
        for input in 0..inputs {
            let views = [LOG, LOG, LOG, Node::Power(Number::fixed(-1.0)), Node::Power(Number::fixed(0.5))];
            let views =
                views.into_iter().chain([Function::Sin, Function::Cos, Function::Exp].map(Node::Call));
            let view = if mask >> input & 1 == 1 {
                Some(bank.function_of(input, Node::Call(function))?)
            } else {
                (!*is_plain && random.chance(0.4))
                    .then(|| bank.function_of(input, random.pick(views)?))
                    .flatten()
            };
            self.features.extend([view.unwrap_or(input + 1) as u32]);
        }
        let is_borrowing = bank.leaves() > inputs;
        if is_borrowing || (!*is_plain && random.chance(0.3)) {
            let first = if is_borrowing { bank.leaves() } else { 1 };
            let term = first - 1
                + random.magnitude(1.0, (bank.terms().len() + 1 - first).min(40 * inputs) as f64) as usize;
            self.features.retain(|_| random.chance(0.6));
            _ = self.features.push(term as u32);
        }
        Some(())
    }

    fn bits(&self, (_, source): Column) -> f32 {
        let terms = self.attempt.bank.terms();
        match source {
            Source::Bank(term) => terms[term as usize].bits,
            Source::Monomial(powers) => {
                let factors = self.features.iter().zip(powers.each()).filter(|&(_, power)| power > 0);
                factors.map(|(&feature, power)| terms[feature as usize].bits + f32::from(power)).sum()
            }
        }
    }

    /// Drops the columns that do not pay for themselves, and at times a few that do.
    fn prune(&mut self) {
        let (floor, sample) = (self.floor(), self.attempt.sample);
        let is_thinned = !self.attempt.is_plain && !self.is_exact() && self.attempt.random.chance(0.5);
        let usual = MOST_KEPT.max(sample.inputs.count() + 2);
        let most = if is_thinned { 1 + self.attempt.random.below(self.columns.len()) } else { usual };
        let mut squares = self.attempt.tools.fitter.basis.squares();
        while self.columns.len() > 1 {
            let triangle = &self.attempt.tools.fitter.basis.triangle;
            let error_bits = |squares: f64| sample.error_bits(squares.max(floor));
            let losses = triangle.solve().into_iter().enumerate().map(|(index, value)| {
                let added =
                    error_bits(squares + value * value / triangle.variance(index)) - error_bits(squares);
                (index, added - self.bits(self.columns[index]) - 0.5 * FREE_BITS)
            });
            let least = losses.min_by(|a, b| a.1.total_cmp(&b.1));
            let fitter = &mut self.attempt.tools.fitter;
            fitter.work += (self.columns.len().pow(2) * (self.columns.len() + 60) / 6) as u64;
            let Some((index, _)) = least.filter(|&(_, loss)| loss < 0.0 || self.columns.len() > most) else {
                return;
            };
            squares += fitter.basis.triangle.remove(index);
            self.columns.remove(index);
        }
    }

    fn term(&self, source: Source) -> Formula {
        let bank = self.attempt.bank;
        match source {
            Source::Bank(term) => bank.formula(term as usize),
            Source::Monomial(powers) => {
                let factors = self.features.iter().zip(powers.each()).filter(|&(_, power)| power > 0);
                let product = factors.fold(bank.formula(ONE), |product, (&feature, power)| {
                    product.times(&bank.formula(feature as usize).power(Number::fixed(power.into())))
                });
                product.simplified().unwrap_or(product)
            }
        }
    }

    #[inline(never)]
    fn formula(&mut self) -> Option<Formula> {
        let mut coefficients = self.attempt.tools.fitter.basis.triangle.solve();
        let whole_part = self.divide_out(&mut coefficients);
        let (mut sum, mut product) = (Formula::zeroed(), Formula::zeroed());
        let mut divisor = self.attempt.bank.formula(self.pivot).scaled(Number::free(1.0));
        for (&(role, source), &value) in
            self.columns.iter().zip(&coefficients).filter(|(_, value)| **value != 0.0)
        {
            let term = self.term(source);
            match role {
                Role::Summand => sum = sum.plus(&term.scaled(Number::free(value))),
                Role::Divisor => divisor = divisor.plus(&term.scaled(Number::free(-value))),
                Role::Factor => product = product.times(&self.factor(source, term, value)),
            }
        }
        self.attempt.tools.fitter.work += 500 * self.columns.len() as u64;
        if sum.len() == 0 {
            sum = Formula::constant(Number::fixed(0.0));
        }
        if self.pivot != ONE || self.columns.iter().any(|&(role, _)| role == Role::Divisor) {
            sum = sum.times(&divisor.reciprocal());
        }
        sum = whole_part.map_or(sum, |whole| sum.shifted(Number::free(whole)));
        Some(self.transform.undone(sum).times(&product))
    }

    /// Turns a ratio into a constant plus a ratio, if that leaves fewer terms above the line.
    fn divide_out(&self, coefficients: &mut [f64]) -> Option<f64> {
        let place = |column| self.columns.iter().position(|&other| other == column);
        let divisors = self.columns.iter().enumerate().filter(|(_, (role, _))| *role == Role::Divisor);
        let above = |(_, &(_, source)): (usize, &Column)| place((Role::Summand, source));
        let unit =
            place((Role::Summand, Source::Monomial(Powers::default()))).filter(|_| self.pivot == ONE)?;
        let last = divisors
            .clone()
            .next_back()
            .filter(|_| divisors.clone().all(|divisor| above(divisor).is_some()))?;
        let whole = -coefficients[above(last)?] / coefficients[last.0];
        for divisor in divisors {
            let (at, removed) = (above(divisor)?, whole * coefficients[divisor.0]);
            let left = coefficients[at] + removed;
            coefficients[at] = if left.abs() < 1e-6 * removed.abs() { 0.0 } else { left };
        }
        coefficients[unit] -= whole;
        Some(whole)
    }

    /// A term that may be negative can only have a whole exponent.
    fn factor(&self, source: Source, term: Formula, exponent: f64) -> Formula {
        let is_signed = matches!(source, Source::Bank(index) if self.attempt.bank.terms()[index as usize].has(Term::NEGATIVE));
        term.power(if is_signed { Number::fixed(libm::round(exponent)) } else { Number::free(exponent) })
    }
}

/// The exponents of every product of `count` features, by rising degree.
fn monomials(count: usize) -> impl Iterator<Item = [u8; MAX_INPUTS]> {
    core::iter::successors(Some([0; MAX_INPUTS]), move |&powers| {
        let mut next = powers;
        let last = core::mem::take(&mut next[count - 1]);
        match next.iter().rposition(|&power| power > 0) {
            Some(at) => (next[at], next[at + 1]) = (next[at] - 1, last + 1),
            None => next[0] = last + 1,
        }
        Some(next)
    })
}
