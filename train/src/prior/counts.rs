//! Counts choices in their contexts, and smooths the counts into n-gram tables.
//!
//! The smoothing is Kneser and Ney's, with the discount of a Pitman-Yor process: a token that a context has seen
//! `n` times gives up `DISCOUNT * n^DISCOUNT` of that, and counts `n^DISCOUNT` times in the next shorter context.

use std::collections::BTreeMap;

use exempla_core::prior::{Choice, Key, Price, Tables};

/// These two gave held-out programs their lowest price.
const DISCOUNT: f32 = 0.7;
const STRENGTH: f32 = 1.0;
/// A context stays only if it saves the corpus this many bits for each of its entries.
const LEAST_SAVING: f32 = 1.0;

#[derive(Default)]
struct Context {
    shorter: Option<Key>,
    /// Each token's count, and its probability where no context has seen it.
    tokens: BTreeMap<Key, (f32, f32)>,
}

/// Contexts by their lengths.
#[derive(Default)]
pub struct Counts(Vec<BTreeMap<Key, Context>>);

/// A context's smoothed probabilities, and what it leaves to the shorter one.
struct Smoothed {
    shorter: Option<Key>,
    tokens: BTreeMap<Key, f32>,
    left: f32,
}

impl Counts {
    pub fn add(&mut self, choice: &Choice, weight: f32) {
        self.0.resize_with(self.0.len().max(choice.contexts.len()), BTreeMap::new);
        for (at, &key) in choice.contexts.iter().enumerate() {
            let context = self.0[at].entry(key).or_default();
            context.shorter = choice.contexts[..at].last().copied();
            let token = context.tokens.entry(choice.token).or_insert((0.0, (-choice.hand_set.bits()).exp2()));
            token.0 += if at + 1 == choice.contexts.len() { weight } else { 0.0 };
        }
    }

    /// The file of the tables.
    pub fn into_file(mut self) -> Vec<u8> {
        self.pass_down();
        let mut kept = BTreeMap::<Key, Smoothed>::new();
        // A context that is dropped stands for the nearest shorter one that is kept.
        let mut stand_ins = BTreeMap::<Key, Option<Key>>::new();
        for (&key, context) in self.0.iter().flatten() {
            let shorter = context.shorter.and_then(|shorter| stand_ins[&shorter]);
            let total = STRENGTH + context.tokens.values().map(|token| token.0).sum::<f32>();
            let given_up: f32 = context.tokens.values().map(|token| DISCOUNT * passed_on(token.0)).sum();
            let (left, mut saving) = ((STRENGTH + given_up) / total, 0.0);
            // Hand-set prices are no distribution, so the shortest context scales them to one.
            let hand_set: f32 = context.tokens.values().map(|token| token.1).sum();
            let left = if context.shorter.is_none() { left / hand_set.max(1.0) } else { left };
            let tokens = context.tokens.iter().map(|(&token, &(count, unseen))| {
                let before = probability(&kept, shorter, token, unseen);
                let now = (count - DISCOUNT * passed_on(count)) / total + left * before;
                saving += (count - DISCOUNT * passed_on(count)) * (now / before).log2();
                (token, now)
            });
            let smoothed = Smoothed { shorter, tokens: tokens.collect(), left };
            let is_kept = context.shorter.is_none()
                || saving >= LEAST_SAVING * smoothed.tokens.len().ilog2().max(1) as f32;
            stand_ins.insert(key, if is_kept { Some(key) } else { shorter });
            kept.extend(is_kept.then_some((key, smoothed)));
        }
        let entries = kept.iter().flat_map(|(&key, context)| {
            let tokens = context.tokens.iter().map(move |(&token, &share)| (key.and(token), share));
            tokens.chain([(key, context.left)]).map(|(key, share)| (key, Price::of_probability(share)))
        });
        let mut file = Vec::new();
        Tables::save(entries.collect::<BTreeMap<_, _>>(), &mut file);
        file
    }

    fn pass_down(&mut self) {
        for len in (1..self.0.len()).rev() {
            let (shorter, longer) = self.0.split_at_mut(len);
            for context in longer[0].values() {
                let Some(below) = context.shorter.and_then(|key| shorter[len - 1].get_mut(&key)) else {
                    continue;
                };
                for (&token, &(count, _)) in &context.tokens {
                    below.tokens.entry(token).or_default().0 += passed_on(count);
                }
            }
        }
    }
}

fn passed_on(count: f32) -> f32 {
    count.min(count.powf(DISCOUNT))
}

fn probability(kept: &BTreeMap<Key, Smoothed>, context: Option<Key>, token: Key, unseen: f32) -> f32 {
    let Some(context) = context.map(|key| &kept[&key]) else { return unseen };
    let backed_off = || context.left * probability(kept, context.shorter, token, unseen);
    context.tokens.get(&token).copied().unwrap_or_else(backed_off)
}
