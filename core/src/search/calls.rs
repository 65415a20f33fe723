//! Tries each function of the library on the task's inputs. On a host, steps do that and much more.

use super::costs::{Cost, Part, Symbols};
use super::job::{Env, Move, Search};
use crate::arena::Arena;
use crate::binary;
use crate::lang::{
    Argument, Array, Builder, Fault, Function, Interpreter, Library, Line, MAX_ARGUMENTS, Program, Returns,
};
use crate::resume::{Meter, Work};
use crate::task::Task;

/// A call is proposed if it gives one of the first few examples within this many steps, and misses none.
const EXAMPLES: usize = 3;
const FUEL: u64 = 1500;
/// The work of unpacking a line.
const UNPACKING: Work = 25;

/// Positions among the task's inputs.
type Inputs = heapless::Vec<usize, MAX_ARGUMENTS>;

pub(crate) struct Calls<'m> {
    library: Library<'m>,
    /// The next function, unless the library is packed.
    function: usize,
    /// What is left of a packed library, and the function that was taken from it last.
    packed: &'m [u8],
    unpacked: Program,
    trials: Trials<'m>,
}

struct Trials<'m> {
    task: Task<'m>,
    space: &'m mut [i32],
    /// The next arguments, as digits in the base of the number of inputs.
    arguments: usize,
    candidates: u64,
}

impl<'m> Calls<'m> {
    pub(crate) fn new(task: Task<'m>, library: Library<'m>, mut arena: Arena<'m>) -> Self {
        let space = arena.take(arena.bytes_left() / size_of::<i32>()).unwrap_or_default();
        let trials = Trials { task, space, arguments: 0, candidates: 0 };
        Self { library, function: 0, packed: library.packed(), unpacked: Program::default(), trials }
    }
}

impl Trials<'_> {
    /// The next choice of inputs for `function`, until there is none.
    fn next_inputs(&mut self, function: Function<'_>) -> Option<Inputs> {
        let (signature, base) = (function.signature(), self.task.signature().params().len().max(1));
        let mut rest = self.arguments;
        let mut inputs = Inputs::new();
        for _ in signature.params() {
            inputs.push(rest % base).ok()?;
            rest /= base;
        }
        self.arguments += 1;
        let gives_array = |returns| returns == Returns::Array;
        (rest == 0 && gives_array(signature.returns) == gives_array(self.task.signature().returns))
            .then_some(inputs)
    }

    #[inline(never)]
    fn seems_to_fit(&mut self, function: Function<'_>, inputs: &[usize], meter: &mut Meter) -> bool {
        let (given, wanted) = (self.task.signature(), function.signature());
        if !inputs.iter().zip(wanted.params()).all(|(&at, kind)| given.params().get(at) == Some(kind)) {
            return false;
        }
        self.candidates += 1;
        let mut has_passed = false;
        for example in self.task.examples().take(EXAMPLES) {
            let inputs: heapless::Vec<_, MAX_ARGUMENTS> =
                inputs.iter().map(|&at| example.inputs[at]).collect();
            let mut interpreter = Interpreter::new(self.space);
            interpreter.fuel = FUEL;
            let verdict = interpreter.call(function, &inputs).map(|outcome| example.accepts(outcome.value));
            meter.spend(40 + 3 * interpreter.steps());
            match verdict {
                Ok(true) => has_passed = true,
                Err(Fault::OutOfFuel) => {}
                _ => return false,
            }
        }
        has_passed
    }

    #[inline(never)]
    fn propose(&self, function: Function<'_>, inputs: &[usize], env: &Env<'_>) -> Move {
        let signature = self.task.signature();
        let arguments: heapless::Vec<Argument, MAX_ARGUMENTS> =
            inputs.iter().filter_map(|&at| signature.arguments().nth(at)).collect();
        let mut code = Builder::default();
        if signature.returns == Returns::Array {
            code.call_into(Array::Out, function, &arguments);
        } else {
            let value = code.call(function, &arguments);
            code.line(Line::Return(Some(value)));
        }
        let cost = Cost::from(function.cost()) + inputs.len() as Cost * env.costs.of(Part::Param);
        code.finish(signature)
            .map_or(Move::Paused, |program| Move::Propose(program, cost, Symbols::default()))
    }
}

impl Search for Calls<'_> {
    fn name(&self) -> &'static str {
        "calls"
    }

    fn step(&mut self, env: &Env<'_>, meter: &mut Meter) -> Move {
        while meter.has_credit() {
            let function = match self.library.functions().nth(self.function) {
                Some(function) => function,
                None if self.trials.arguments > 0 => self.unpacked.main(),
                None => {
                    let Some(rest) = binary::unpack(self.packed, &mut self.unpacked) else {
                        return Move::Finished;
                    };
                    self.packed = rest;
                    meter.spend(UNPACKING * self.unpacked.lines().len() as Work);
                    self.unpacked.main()
                }
            };
            meter.spend(10);
            match self.trials.next_inputs(function) {
                None => (self.function, self.trials.arguments) = (self.function + 1, 0),
                Some(inputs) if self.trials.seems_to_fit(function, &inputs, meter) => {
                    return self.trials.propose(function, &inputs, env);
                }
                Some(_) => {}
            }
        }
        Move::Paused
    }

    fn reject(&mut self, _: Option<usize>) {}

    fn floor(&self) -> Cost {
        0
    }

    fn candidates(&self) -> u64 {
        self.trials.candidates
    }
}
