//! What the network of a [`Prior`] says, in short moves and lent memory.

use super::features::Survey;
use super::network::Sums;
use super::{Beliefs, Prior};
use crate::arena::Arena;
use crate::resume::Meter;
use crate::task::Task;

/// A model's look at one task.
pub struct Reading<'m> {
    /// Nothing if the memory is too small for one.
    survey: Option<&'m mut Survey>,
    /// The groups and the features that the network's first layer has taken in.
    groups: usize,
    features: usize,
    sums: Sums,
}

impl<'m> Reading<'m> {
    /// In too little memory for the network, or for a task without features, the model has no opinion.
    pub fn new(prior: &Prior<'_>, mut arena: Arena<'m>) -> Self {
        let survey = arena.take::<Survey>(1).map(|room| {
            bytemuck::fill_zeroes(room);
            &mut room[0]
        });
        Self { survey, groups: 0, features: 0, sums: prior.network.zeros() }
    }

    /// Works while `meter` has credit, and gives the beliefs at the end.
    pub fn step(&mut self, prior: &Prior<'_>, task: Task<'_>, meter: &mut Meter) -> Option<Beliefs> {
        while meter.has_credit() {
            let Some(survey) = &mut self.survey else { return Some(Beliefs::default()) };
            if let Some(work) = survey.advance(task) {
                meter.spend(work);
            } else if !survey.has_features() {
                self.survey = None;
            } else if self.groups < Survey::GROUPS {
                let group = survey.group(task, self.groups);
                prior.network.add(0, &mut self.sums, self.features, &group);
                (self.groups, self.features) = (self.groups + 1, self.features + group.len());
                meter.spend(200);
            } else {
                meter.spend(3000);
                return Some(Beliefs::new(prior.usual(), prior.network.rates(&self.sums)));
            }
        }
        None
    }
}
