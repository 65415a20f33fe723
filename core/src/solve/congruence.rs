//! Linear equations under a modulus that may itself be unknown.

use crate::resume::{Meter, Work};

/// The most unknown weights.
pub(crate) const MOST_TERMS: usize = 32;
/// The largest modulus, so that a product of two residues fits in 64 bits.
pub(crate) const LARGEST_MODULUS: u64 = 1 << 32;
/// With more terms than this, determinants outgrow 128 bits.
const MOST_EXACT_TERMS: usize = 4;
/// The equations beyond the unknowns whose determinants are taken. Each one halves the odds of a chance factor.
const SPARE_ROWS: usize = 6;

/// Fills in the terms of one equation by its number, and gives their weighted sum.
pub(crate) type Row<'a> = &'a dyn Fn(usize, &mut [i64]) -> i64;

/// Equations `w[0] * t[0] + w[1] * t[1] + ... = sum`.
#[derive(Clone, Copy)]
pub(crate) struct System<'a> {
    pub(crate) terms: usize,
    pub(crate) rows: usize,
    pub(crate) row: Row<'a>,
    /// The work of filling in a row.
    pub(crate) row_work: Work,
}

pub(crate) struct Solution {
    /// 0 where the equations leave a choice.
    pub(crate) weights: [u32; MOST_TERMS],
    pub(crate) modulus: u64,
    /// How many of the weights the equations say something of.
    pub(crate) rank: u32,
}

pub(crate) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

impl System<'_> {
    /// A multiple of every modulus under which the equations have a solution, if they are few enough to work that out.
    /// It is 0 if they hold exactly.
    pub(crate) fn modulus_multiple(self, meter: &mut Meter) -> Option<u64> {
        let count = self.rows.min(self.terms + SPARE_ROWS);
        if self.terms > MOST_EXACT_TERMS || count <= self.terms {
            return None;
        }
        meter.spend(count as Work * (self.row_work + 15 * self.terms.pow(2) as Work));
        let mut rows = [[0i128; MOST_EXACT_TERMS + 1]; MOST_EXACT_TERMS + SPARE_ROWS];
        for (at, row) in rows[..count].iter_mut().enumerate() {
            let mut terms = [0; MOST_EXACT_TERMS + 1];
            terms[self.terms] = (self.row)(at, &mut terms[..self.terms]);
            *row = terms.map(i128::from);
        }
        // Bareiss's elimination leaves determinants, which are multiples of the modulus.
        let (mut done, mut previous) = (0, 1);
        for term in 0..self.terms {
            let Some(chosen) = (done..count).find(|&row| rows[row][term] != 0) else { continue };
            rows.swap(done, chosen);
            let pivot = rows[done];
            for row in &mut rows[done + 1..count] {
                for later in term + 1..=self.terms {
                    let (kept, taken) =
                        (row[later].checked_mul(pivot[term])?, pivot[later].checked_mul(row[term])?);
                    row[later] = kept.checked_sub(taken)? / previous;
                }
            }
            (done, previous) = (done + 1, pivot[term]);
        }
        let mut determinants =
            rows[done..count].iter().map(|row| u64::try_from(row[self.terms].unsigned_abs()));
        determinants.try_fold(0, |shared, next| Some(gcd(shared, next.ok()?)))
    }

    /// A solution under the largest divisor of `modulus` that has one, unless that is below `least`.
    pub(crate) fn solve(self, mut modulus: u64, least: u64, meter: &mut Meter) -> Option<Solution> {
        while (least.max(2)..=LARGEST_MODULUS).contains(&modulus) {
            match self.solve_under(modulus, meter) {
                Ok(solution) => return Some(solution),
                Err(excess) => modulus = gcd(modulus, excess),
            }
        }
        None
    }

    /// A solution, or else a residue that would have to be 0.
    fn solve_under(self, modulus: u64, meter: &mut Meter) -> Result<Solution, u64> {
        let terms = self.terms;
        // Hermite's normal form, which starts as the modulus in each place of the diagonal.
        let mut pivots = [[0u32; MOST_TERMS + 1]; MOST_TERMS];
        let mut leads = [modulus; MOST_TERMS];
        for at in 0..self.rows {
            let mut given = [0; MOST_TERMS + 1];
            given[terms] = (self.row)(at, &mut given[..terms]);
            let mut row = [0u32; MOST_TERMS + 1];
            for (residue, value) in row.iter_mut().zip(&given[..=terms]) {
                *residue = value.rem_euclid(modulus as i64) as u32;
            }
            meter.spend(40 + self.row_work);
            for (term, (pivot, kept)) in pivots.iter_mut().zip(&mut leads[..terms]).enumerate() {
                let mut lead = u64::from(row[term]);
                while lead != 0 {
                    if lead < *kept {
                        core::mem::swap(&mut lead, kept);
                        row[term..=terms].swap_with_slice(&mut pivot[term..=terms]);
                    }
                    let times = modulus - lead / *kept % modulus;
                    lead %= *kept;
                    for (entry, &above) in row[term + 1..=terms].iter_mut().zip(&pivot[term + 1..]) {
                        *entry = ((u64::from(*entry) + times * u64::from(above)) % modulus) as u32;
                    }
                    meter.spend(12 + 4 * (terms - term) as Work);
                }
            }
            if row[terms] != 0 {
                return Err(row[terms].into());
            }
        }
        let mut weights = [0u32; MOST_TERMS];
        for term in (0..terms).rev() {
            let known =
                (term + 1..terms).map(|later| u64::from(pivots[term][later]) * u64::from(weights[later]));
            let rest = known.fold(u64::from(pivots[term][terms]), |rest, part| {
                (rest + modulus - part % modulus) % modulus
            });
            weights[term] = (rest / leads[term]) as u32;
        }
        let rank = leads[..terms].iter().filter(|&&lead| lead < modulus).count() as u32;
        Ok(Solution { weights, modulus, rank })
    }
}

#[test]
fn the_modulus_is_found_with_the_weights() {
    let row = |at: usize, terms: &mut [i64]| {
        let at = at as i64 + 1;
        terms.copy_from_slice(&[at * at * 37 % 1009 - 400, at.pow(3) * 91 % 773]);
        (3 * terms[0] + 200 * terms[1]).rem_euclid(251)
    };
    let (system, meter) = (System { terms: 2, rows: 12, row: &row, row_work: 0 }, &mut Meter::default());
    let solution = system.solve(system.modulus_multiple(meter).unwrap(), 200, meter).unwrap();
    assert_eq!((solution.modulus, &solution.weights[..2], solution.rank), (251, &[3, 200][..], 2));
    assert!(system.solve(256, 200, meter).is_none());
}
