//! Programs as binary records.

use exempla_core::binary::{BadRecord, load_program, save_program};
use exempla_core::lang::{Interpreter, Library, Op, Program, Style, text};
use exempla_tests::Random;

/// Every kind of line, operand and array.
const EVERYTHING: &str = "exempla program 2
    numbers unsigned hex
    types u8[], i16, u16[]
    fn twice(n: int) -> int
        return n * 2
    fn zeros(xs: [int], count: int) -> [int]
        resize(out, count)
        return
    fn everything(data: [int], limit: int) -> [int]
        s0 = zeros(data, len(data))
        for i in 0..len(data)
            s0[i] = twice(data[i])
            s0[i] += limit < 0 ? -70000 : mul_div(i, 3, limit)
        end
        sort(s0)
        while v9 < 5
            v9 += 1
            if v9 == 3
                break
            else
                push(out, s0[v9])
            end
        end
    end program";

fn saved(program: &Program, style: &Style<'_>) -> Vec<u8> {
    let mut bytes = Vec::new();
    save_program(program, style, &mut bytes);
    bytes
}

fn everything() -> Vec<u8> {
    let (program, style) = text::parse(EVERYTHING).unwrap();
    saved(&program, &style)
}

fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(&bytes).to_le_bytes());
    bytes
}

#[test]
fn every_program_comes_back_whole() {
    let mut random = Random::new(1);
    let drawn = (0..300).map(|_| random.program_with_calls());
    for mut program in
        drawn.chain(Library::STANDARD.functions().map(|function| Program::of(function).unwrap()))
    {
        program.make_room(program.lines().len() << 10);
        let bytes = [saved(&program, &Style::default()), vec![0xFF; 3]].concat();
        assert_eq!(load_program(&bytes).map(|loaded| loaded.0), Ok(program));
    }
}

#[test]
fn version_1_keeps_its_meaning() {
    let (program, style) = load_program(include_bytes!("../../data/version-1/everything.bin")).unwrap();
    let (typed, typed_style) = text::parse(EVERYTHING).unwrap();
    let [loaded, wanted] =
        [(&program, &style), (&typed, &typed_style)].map(|(p, s)| text::styled(p, s).to_string());
    assert_eq!(loaded, wanted);
    let stored = "Copy Neg Not Abs Signed8 Signed16 Add Sub Mul Div Rem FloorDiv FloorMod Min Max And Or Xor Shl Shr \
        Ushr Eq Ne Lt Le Gt Ge Ult Ule Ugt Uge Udiv Urem Umin Umax";
    assert!(stored.split(' ').zip(Op::ALL).all(|(name, op)| name == format!("{op:?}")));
}

#[test]
fn a_cut_or_damaged_program_is_refused() {
    let bytes = everything();
    (0..bytes.len()).for_each(|cut| assert_eq!(load_program(&bytes[..cut]).unwrap_err(), BadRecord::Cut));
    for bit in 0..8 * bytes.len() {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(load_program(&damaged).is_err(), "{bit}");
    }
    let later = resealed([&bytes[..4], &[9], &bytes[5..]].concat());
    assert_eq!(load_program(&later).unwrap_err(), BadRecord::Version(9));

    let (program, style) = load_program(&bytes).unwrap();
    let printed = text::styled(&program, &style).to_string();
    assert!((0..printed.trim_end().len()).all(|cut| text::parse(&printed[..cut]).is_err()));
}

#[test]
fn whatever_loads_is_a_valid_program() {
    let (bytes, mut random, mut loaded) = (everything(), Random::new(2), 0);
    for _ in 0..20_000 {
        let (mut changed, most) = (bytes.clone(), random.pick(&[4, 20, 256]));
        changed[7 + random.below(bytes.len() - 11)] = random.below(most) as u8;
        let Ok(program) = load_program(&resealed(changed)).map(|loaded| loaded.0) else { continue };
        assert!(program.with_lines(program.lines()).is_ok());
        let (inputs, mut space) = (random.inputs(program.signature()), [0; 64]);
        let mut interpreter = Interpreter::new(&mut space);
        interpreter.fuel = 1000;
        _ = interpreter.run(&program, &Vec::from_iter(inputs.iter().map(Vec::as_slice)));
        loaded += 1;
    }
    assert!(loaded > 1000);
}
