use exempla_infer::checksum::{Capture, Format};

fn read(text: &str) -> (Format, Vec<Vec<u8>>) {
    let capture = Capture::read(text, None).unwrap_or_else(|cause| panic!("{cause}: {text}"));
    (capture.format().unwrap(), capture.frames().map(Vec::from).collect())
}

#[test]
fn every_way_to_write_two_frames_gives_the_same() {
    let texts = [
        (Format::Hex, "01 A2 3C 04\n10 20 0F FF"),
        (Format::Hex, "\u{feff}Frames from the bench\r\n\r\n01a23c04\r\n# again\r\n10200fff\r\n"),
        (Format::Hex, "{0x01, 0xA2, 0x3C, 0x04},\n{0x10, 0x20, 0xF, 0xFF},"),
        (Format::Hex, "01:a2:3c:04  # on\n10-20-0F-FF // off"),
        (Format::Hex, "\\x01\\xa2\\x3c\\x04\n\\x10\\x20\\x0f\\xff"),
        (Format::Hex, "1 A2 3C 4\n10 20 F FF"),
        (Format::Hex, "12:34:56 01 A2 3C 04\n12:34:57 10 20 0F FF"),
        (Format::Hex, "[2026-05-01 12:34:56.789] RX: 01 A2 3C 04\n[2026-05-01T12:34:57Z] TX:10 20 0F FF"),
        (Format::Hex, "12:34:56.789 -> 01A2 3C04\n12:34:57.001 -> 1020 0FFF"),
        (Format::Hex, "0.001234,01A23C04\n0.25,10200FFF"),
        (Format::Hex, "1714550400 01 A2 3C 04\n1714550401 10 20 0F FF"),
        (
            Format::Hex,
            "INFO uart got a frame: 01 A2 3C 04 rssi=-70\nINFO uart got a frame: 10 20 0F FF rssi=-81",
        ),
        (
            Format::Candump,
            "(1436509052.249713) vcan0 044#01A23C04\n(1436509052.4) vcan0 044#R\n(1436509053.0) vcan0 044##110200FFF",
        ),
        (
            Format::Candump,
            "  can0  1F334455   [4]  01 A2 3C 04   '..<.'\n (000.1)  can0  1F334455  [04]  10 20 0F FF",
        ),
        (
            Format::Csv,
            "\"No.\",\"Time\",\"Source\",\"Length\",\"Data\",\"Info\"\n\"1\",\"0.0\",\"00:11:22:33:44:55\",\"46\",\"01a23c04\",\"1 → 2, Len=4\"\n\
             \"2\",\"0.5\",\"00:11:22:33:44:56\",\"46\",\"\",\"ACK\"\n\"3\",\"0.7\",\"00:11:22:33:44:57\",\"46\",\"10:20:0f:ff\",\"\"",
        ),
        (Format::Csv, "time;frame\n0,5;01 A2 3C 04\n0,7;10 20 0F FF"),
        (Format::Dump, "00000000: 01a2 3c04  ..<.\n00000004: 1020 0fff  . .."),
        (
            Format::Dump,
            "00000000  01 a2 3c 04    |..<.|\n00000004\n00000000  10 20 0f ff    |. ..|\n00000004",
        ),
        (Format::Dump, "0000   01 a2   ab\n0002   3c 04   <.\n\n0000   10 20 0f ff   . .."),
        (Format::Rtl433, "model : x\ncodes : {32}01a23c04\n[00] {32} 10 20 0f ff : 00010000"),
        (Format::Bits, "00000001101000100011110000000100\n0001 0000 0010 0000 0000 1111 1111 1111"),
    ];
    for (format, text) in texts {
        assert_eq!(
            read(text),
            (format, vec![vec![0x01, 0xA2, 0x3C, 0x04], vec![0x10, 0x20, 0x0F, 0xFF]]),
            "{text}"
        );
    }
}

#[test]
fn odd_shapes_are_kept() {
    assert_eq!(read("{13}69ff, {3}e").1, [vec![0x69, 0xF8], vec![0xE0]]);
    assert_eq!(read("1010101011\n1111000001").1, [[0xAA, 0xC0], [0xF0, 0x40]]);
    assert_eq!(read("01 00 11 10\n10 00 01 11").1[0], [1, 0, 0x11, 0x10]);
    assert_eq!(read("can0 123#11\ncan0 7FF#22").1, [[1, 0x23, 0x11], [7, 0xFF, 0x22]]);
    assert_eq!(read("0000  01 02\n*\n0006  03\n0000  04").1[0], [1, 2, 1, 2, 1, 2, 3]);
    assert_eq!(read(":0300300002337A1E\n:00000001FF").1[1], [0, 0, 0, 1, 0xFF]);
    assert_eq!(
        read("10:00:01.5 $GPHDT,1.0,T*34\n$GPHDT,2.5,T*32"),
        (Format::Text, vec![b"$GPHDT,1.0,T*34".into(), b"$GPHDT,2.5,T*32".into()])
    );
}

#[test]
fn a_slip_is_refused_with_its_line() {
    let texts = [
        ("01 02 03 04\n01 0G 03 04\n01 02 03 05", "line 2: `0G` is not hex"),
        ("0102030405\n01020O0405\n0102030406", "line 2: `01020O0405` is not hex"),
        ("01020304\n01020305\n0102030", "line 3: `0102030` is not whole bytes"),
        ("{37}698e", "line 1: the code should have 37 bits, and has 16"),
        ("0000  01 02\n0004  03 04\n0000  05 06", "line 2: the offset should be 2"),
        ("No.,Time,Info\n1,0.5,hello there", "line 1: no column holds frames"),
        ("nothing here\n", "there are no frames"),
    ];
    for (text, message) in texts {
        let refusal = Capture::read(text, None).unwrap_err().to_string();
        assert!(refusal.starts_with(message), "{refusal}");
    }
}
