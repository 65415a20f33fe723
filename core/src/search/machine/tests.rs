//! Each lane must give what the plain interpreter gives.

use super::*;
use crate::Level;
use crate::arena::Block;
use crate::lang::{Function, Interpreter, Kind, Library, text};
use crate::resume::Meter;
use crate::vector::{Slices, scramble};

const FUEL: i32 = 20_000;

/// Runs `function` on sixteen different inputs, with arrays of up to `longest` elements. Gives the lanes that ended.
fn compare(function: Function<'_>, seed: u64, longest: u64) -> u32 {
    let mut state = seed << 32;
    let mut below = |bound: u64| {
        state += 1;
        ((scramble(state) >> 20) % bound) as i32
    };
    let (mut cells, mut inputs) = (Vec::new(), Vec::new());
    for &kind in function.signature().params() {
        let mut slices = Slices::default();
        for lane in 0..LANES {
            let len = if kind == Kind::Array { below(longest + 1) } else { 1 };
            (slices.starts[lane], slices.lens[lane]) = (cells.len() as u32, len);
            cells.extend((0..len).map(|_| if lane % 4 == 3 { 32 + below(90) } else { below(14) - 3 }));
        }
        inputs.push(slices);
    }
    cells.extend([7; LANES]);

    let mut memory = vec![Block::ZERO; 1 << 15];
    let mut machine = Programs::new(1 << 20, &mut Arena::new(&mut memory)).unwrap();
    machine.compile(function).unwrap_or_else(|| panic!("{function:?} does not compile"));
    let level = Level::baseline();
    let ending = machine.run(level, (&cells, &inputs, LANES), (FUEL, false), &mut Meter::default());
    let mut results = vec![0; machine.lens().iter().sum::<i32>() as usize + LANES];
    machine.write_results(level, &mut results);

    let (mut space, mut start) = (vec![0; 1 << 16], 0);
    for (lane, len) in machine.lens().into_iter().enumerate() {
        let result = &results[start..][..len as usize];
        start += result.len();
        if ending.failed >> lane & 1 == 1 {
            continue;
        }
        let slice = |input: &Slices| &cells[input.starts[lane] as usize..][..input.lens[lane] as usize];
        let inputs: Vec<_> = inputs.iter().map(slice).collect();
        let mut interpreter = Interpreter::new(&mut space);
        let wanted = interpreter.call(function, &inputs).unwrap();
        let strained = ending.strained >> lane & 1 == 1;
        assert_eq!((result, strained), (wanted.value, wanted.strained), "{function:?} of {inputs:?}");
        assert_eq!(machine.lanes_giving(level, wanted.value) >> lane & 1, 1);
    }
    ending.failed.count_zeros()
}

#[test]
fn the_library_runs_as_on_the_interpreter() {
    for function in Library::STANDARD.functions() {
        let ended: u32 = [1, 5, 20, 40].into_iter().map(|longest| compare(function, longest, longest)).sum();
        assert!(ended >= 40, "{function:?} ended in only {ended} lanes");
    }
}

#[test]
fn every_kind_of_line_runs_as_on_the_interpreter() {
    let source = "exempla program 2
        fn place(xs: [int], k: int) -> int
            for i in 0..len(xs)
                for j in 0..=i
                    if xs[j] + xs[i] == k
                        return j
                    else
                        if xs[j] == k
                            break
                        end
                    end
                end
                misses += 1
            end
            return misses
        fn cut(xs: [int], k: int) -> [int]
            for i in 0..len(xs) reversed
                push(out, xs[i])
                if len(out) == k
                    return
                end
            end
            sort(out) descending
        fn f(xs: [int], k: int) -> [int]
            n = k
            while n > 0
                n = n / 3
                n = min(n, place(xs, n))
                if n & 1
                    out = cut(xs, n)
                    out = cut(out, k)
                else
                    resize(out, n + len(out))
                    out[n] += mul_div(k, 2000000000, n)
                end
                if k < 5
                    sort(out)
                end
            end
        end program";
    let program = text::parse(source).unwrap().0;
    assert!((0..60).all(|seed| compare(program.main(), seed, seed) == LANES as u32));
}

#[test]
fn a_lane_that_runs_out_of_fuel_fails_alone() {
    let source = "exempla program 2
        fn f(n: int) -> int
            for i in 0..3
                while n < 0
                    turns += 1
                end
                total += i + n
            end
            return total
        end program";
    let ended = compare(text::parse(source).unwrap().0.main(), 1, 0);
    assert!((4..LANES as u32).contains(&ended), "{ended}");
}
