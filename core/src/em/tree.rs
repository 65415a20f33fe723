//! The search tree, grown layer by layer and pruned to a width.

use bytemuck::{Pod, Zeroable};
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro128PlusPlus;

use super::{Instruction, MAX_ORDER, Machine, Model, Options, Pruning, log_add, mix, uniform};
use crate::arena::Arena;
use crate::resume::Work;

/// Merging drops tokens after pruning, so this many times the width are held in reserve.
const RESERVE: usize = 3;

/// The index of a program in the tree.
pub(super) type NodeId = u32;
const ROOT: NodeId = NodeId::MAX;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Node {
    parent: NodeId,
    instruction: Instruction,
}

/// An active token, or one that competes for the next layer.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Token {
    /// Pruning keeps the lowest. When sampling, it is the logarithm of the time at which a stream of
    /// independent draws from the model would first reach this token.
    rank: f64,
    /// The machine's promise for the parent, which is not inherited.
    bonus: f64,
    log_probability: f64,
    /// The token's own node once active; before that, its parent's place in the layer.
    source: u32,
    instruction: Instruction,
}

impl Token {
    fn priority(&self) -> f64 {
        self.rank - self.bonus
    }

    fn compare(&self, other: &Self) -> core::cmp::Ordering {
        let origin = |token: &Self| (token.source, token.instruction);
        self.priority().total_cmp(&other.priority()).then_with(|| origin(self).cmp(&origin(other)))
    }
}

/// A valid instruction for the token being expanded.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Choice {
    instruction: Instruction,
    probability: f32,
    /// A random number: a waiting time when sampling, otherwise a tie-break.
    luck: f32,
}

/// The active tokens at one depth, and their memories.
#[derive(Debug)]
struct Layer<'m, Cell> {
    tokens: &'m mut [Token],
    memories: &'m mut [Cell],
    len: usize,
}

/// What one move of growth did.
pub(super) enum Growth {
    Working,
    /// A program that may be scored; [`Tree::newest`] gives its memory.
    Program {
        node: NodeId,
        log_probability: f64,
    },
    Done,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Expanding { token: usize },
    Activating { contender: usize },
}

#[derive(Debug)]
pub(super) struct Tree<'m, Cell> {
    options: Options,
    cells: usize,
    nodes: &'m mut [Node],
    node_count: usize,
    active: Layer<'m, Cell>,
    next: Layer<'m, Cell>,
    contenders: &'m mut [Token],
    contender_count: usize,
    /// No contender with a priority above this can survive.
    cutoff: f64,
    choices: &'m mut [Choice],
    /// An open-addressed set of the fingerprints in this tree; zero is free.
    seen: &'m mut [u64],
    program: &'m mut [Instruction],
    depth: usize,
    phase: Phase,
    random: Xoshiro128PlusPlus,
}

impl<'m, Cell: Pod> Tree<'m, Cell> {
    pub fn bytes_for(machine: &impl Machine<Cell = Cell>, options: &Options) -> usize {
        let (contenders, seen) = Self::capacities(options);
        let memory = machine.cells().saturating_mul(size_of::<Cell>());
        let parts = [
            (options.width * options.longest, size_of::<Node>()),
            (2 * options.width + contenders, size_of::<Token>()),
            (2 * options.width, memory),
            (machine.instructions() as usize, size_of::<Choice>()),
            (seen, size_of::<u64>()),
            (options.longest, size_of::<Instruction>()),
        ];
        parts.iter().fold(0, |sum: usize, (count, size)| sum.saturating_add(count.saturating_mul(*size)))
    }

    fn capacities(options: &Options) -> (usize, usize) {
        if options.merge {
            (2 * RESERVE * options.width, 2 * (options.width * options.longest + 1))
        } else {
            (2 * options.width, 0)
        }
    }

    pub fn new(
        machine: &impl Machine<Cell = Cell>,
        options: &Options,
        arena: &mut Arena<'m>,
    ) -> Option<Self> {
        let (contenders, seen) = Self::capacities(options);
        let cells = machine.cells();
        let mut layer = || {
            let memories = arena.take(cells.checked_mul(options.width)?)?;
            Some(Layer { tokens: arena.take(options.width)?, memories, len: 0 })
        };
        Some(Self {
            options: *options,
            cells,
            active: layer()?,
            next: layer()?,
            nodes: arena.take(options.width * options.longest)?,
            node_count: 0,
            contenders: arena.take(contenders)?,
            contender_count: 0,
            cutoff: f64::INFINITY,
            choices: arena.take(machine.instructions() as usize)?,
            seen: arena.take(seen)?,
            program: arena.take(options.longest)?,
            depth: 0,
            phase: Phase::Expanding { token: 0 },
            random: Xoshiro128PlusPlus::seed_from_u64(options.seed),
        })
    }

    /// Cuts the tree back to its root.
    pub fn restart(&mut self, machine: &impl Machine<Cell = Cell>, pruning: Pruning) -> Work {
        self.options.pruning = pruning;
        machine.reset(&mut self.active.memories[..self.cells]);
        self.active.tokens[0] = Token { source: ROOT, ..Token::zeroed() };
        self.active.len = 1;
        self.seen.fill(0);
        (self.node_count, self.depth) = (0, 0);
        self.open_layer();
        self.memory_work() + self.seen.len() as Work / 4
    }

    /// Makes one move, and says how much work it took.
    pub fn grow(&mut self, machine: &mut impl Machine<Cell = Cell>, model: &Model) -> (Growth, Work) {
        match self.phase {
            Phase::Expanding { .. } if self.depth == self.options.longest || self.active.len == 0 => {
                (Growth::Done, 1)
            }
            Phase::Expanding { token } if token < self.active.len => {
                self.phase = Phase::Expanding { token: token + 1 };
                (Growth::Working, self.expand(token, machine, model))
            }
            Phase::Expanding { .. } => {
                self.prune();
                self.contenders[..self.contender_count].sort_unstable_by(Token::compare);
                self.phase = Phase::Activating { contender: 0 };
                (Growth::Working, 60 * self.contender_count as Work)
            }
            Phase::Activating { contender }
                if contender < self.contender_count && self.next.len < self.options.width =>
            {
                self.phase = Phase::Activating { contender: contender + 1 };
                (self.activate(self.contenders[contender], machine), self.memory_work())
            }
            Phase::Activating { .. } => {
                core::mem::swap(&mut self.active, &mut self.next);
                self.depth += 1;
                self.open_layer();
                (Growth::Working, 1)
            }
        }
    }

    /// The program and memory of the token that was activated last.
    pub fn newest(&mut self) -> (&[Instruction], &[Cell]) {
        let start = self.trace(self.node_count as NodeId - 1, usize::MAX);
        (&self.program[start..], &self.next.memories[(self.next.len - 1) * self.cells..][..self.cells])
    }

    pub fn program(&mut self, node: NodeId) -> &[Instruction] {
        let start = self.trace(node, usize::MAX);
        &self.program[start..]
    }

    /// The work of one pass over a memory.
    pub fn memory_work(&self) -> Work {
        20 + (self.cells * size_of::<Cell>() / 8) as Work
    }

    /// Writes up to `most` instructions that lead to `node` at the end of the program buffer, and
    /// returns where they start.
    fn trace(&mut self, mut node: NodeId, most: usize) -> usize {
        let mut start = self.program.len();
        while node != ROOT && self.program.len() - start < most {
            start -= 1;
            self.program[start] = self.nodes[node as usize].instruction;
            node = self.nodes[node as usize].parent;
        }
        start
    }

    fn open_layer(&mut self) {
        (self.next.len, self.contender_count, self.cutoff) = (0, 0, f64::INFINITY);
        self.phase = Phase::Expanding { token: 0 };
    }

    /// Enters every valid continuation of an active token as a contender.
    fn expand(&mut self, place: usize, machine: &impl Machine<Cell = Cell>, model: &Model) -> Work {
        let parent = self.active.tokens[place];
        let start = self.trace(parent.source, MAX_ORDER - 1);
        let context = model.after(&self.program[start..]);
        let memory = &self.active.memories[place * self.cells..][..self.cells];
        let bonus = machine.promise(memory);
        if parent.rank - bonus > self.cutoff {
            return 20;
        }
        let sampled = self.options.pruning == Pruning::Sampled;
        let (mut count, mut total, mut soonest) = (0, 0.0, f32::INFINITY);
        for instruction in (0..machine.instructions()).filter(|&next| machine.is_valid(memory, next)) {
            let probability = context.probability(instruction, machine.prior(memory, instruction));
            if probability > 1e-30 {
                let draw = uniform(&mut self.random);
                let luck = if sampled { -libm::logf(draw) / probability } else { draw };
                self.choices[count] = Choice { instruction, probability, luck };
                (count, total, soonest) = (count + 1, total + probability, soonest.min(luck));
            }
        }
        // The longest wait that can still beat the cutoff; it saves most of the logarithms.
        let patience = libm::exp(self.cutoff + bonus + parent.log_probability) as f32 / total;
        let mut entered = 0;
        for index in 0..count {
            let Choice { instruction, probability, luck } = self.choices[index];
            let (log_probability, rank);
            if sampled {
                if luck - soonest > patience {
                    continue;
                }
                // Exponential waits have no memory: the parent's first draw takes the soonest child,
                // and the others follow by their remaining waits.
                let wait = f64::from(libm::logf((luck - soonest) * total)) - parent.log_probability;
                log_probability = parent.log_probability + f64::from(libm::logf(probability / total));
                rank = log_add(parent.rank, wait);
            } else {
                log_probability = parent.log_probability + f64::from(libm::logf(probability));
                rank = f64::from(luck) * 1e-9 - log_probability;
            }
            entered += 1;
            self.enter(Token { rank, bonus, log_probability, source: place as u32, instruction });
        }
        let per_choice = 6 + 3 * model.order() as Work;
        40 + Work::from(machine.instructions()) + count as Work * per_choice + 25 * entered
    }

    fn enter(&mut self, token: Token) {
        if token.priority() <= self.cutoff {
            self.contenders[self.contender_count] = token;
            self.contender_count += 1;
            if self.contender_count == self.contenders.len() {
                self.prune();
            }
        }
    }

    /// Keeps the best contenders, which fill at most half of their room.
    fn prune(&mut self) {
        let keep = self.contenders.len() / 2;
        if self.contender_count > keep {
            let contenders = &mut self.contenders[..self.contender_count];
            self.cutoff = contenders.select_nth_unstable_by(keep - 1, Token::compare).1.priority();
            self.contender_count = keep;
        }
    }

    fn activate(&mut self, token: Token, machine: &mut impl Machine<Cell = Cell>) -> Growth {
        let memory = &mut self.next.memories[self.next.len * self.cells..][..self.cells];
        memory.copy_from_slice(&self.active.memories[token.source as usize * self.cells..][..self.cells]);
        machine.execute(memory, token.instruction);
        let length = self.depth + 1;
        if self.options.merge {
            // A program too short to be scored cannot stand in for a longer one.
            let stage = length.min(self.options.shortest) as u64;
            if !machine.fingerprint(memory).is_some_and(|hash| insert(self.seen, mix(mix(0, stage), hash))) {
                return Growth::Working;
            }
        }
        let node = self.node_count as NodeId;
        let parent = self.active.tokens[token.source as usize].source;
        self.nodes[self.node_count] = Node { parent, instruction: token.instruction };
        self.node_count += 1;
        self.next.tokens[self.next.len] = Token { source: node, ..token };
        self.next.len += 1;
        if length >= self.options.shortest && machine.is_complete(memory) {
            Growth::Program { node, log_probability: token.log_probability }
        } else {
            Growth::Working
        }
    }
}

/// Adds `hash` to a set that is never more than half full, and says whether it was new.
fn insert(set: &mut [u64], hash: u64) -> bool {
    let hash = hash | 1;
    let mut slot = (((hash >> 32) * set.len() as u64) >> 32) as usize;
    while set[slot] != 0 && set[slot] != hash {
        slot = if slot + 1 == set.len() { 0 } else { slot + 1 };
    }
    core::mem::replace(&mut set[slot], hash) == 0
}
