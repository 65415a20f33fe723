package org.exempla;

import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.Test;

public final class ChecksumTest {
    private static final String MODBUS = "01 03 00 00 00 0A C5 CD\n01 06 00 01 00 03 98 0B\n11 03 00 6B 00 03 76 87\n";

    @Test
    public void textGivesAChecksumThatOutlivesItsSearch() throws InterruptedException {
        Checksum checksum;
        try (Exempla exempla = new Exempla()) {
            checksum = exempla.checksum(Capture.parse(MODBUS).withField("-2..")).orElseThrow();
            assertThrows(ExemplaException.class, () -> exempla.checksum(Capture.parse(MODBUS).withField("last")));
        }
        assertTrue(checksum.toString().contains("CRC-16/MODBUS"));
        byte[] frame = HexFormat.of().parseHex("010402FFFF0000");
        assertFalse(checksum.test(frame));
        checksum.seal(frame);
        assertArrayEquals(HexFormat.of().parseHex("010402FFFFB880"), frame);
        assertTrue(checksum.test(frame));
        assertThrows(ExemplaException.class, () -> checksum.seal(new byte[1]));
        assertTrue(checksum.source(SourceOptions.java().withName("rtu")).contains("static void rtuSeal(byte[] frame)"));
    }

    @Test
    public void aCorruptFrameIsNamed() throws InterruptedException {
        Random random = new Random(1);
        List<byte[]> frames = new ArrayList<>();
        for (int count = 0; count < 20; count++) {
            byte[] body = new byte[6 + count % 3];
            random.nextBytes(body);
            CRC32 crc = new CRC32();
            crc.update(body);
            frames.add(ByteBuffer.allocate(body.length + 4).put(body).putInt((int) crc.getValue()).array());
        }
        frames.get(7)[2] ^= 4;
        try (Exempla exempla = new Exempla()) {
            Checksum checksum = exempla.checksum(Capture.of(frames)).orElseThrow();
            assertTrue(checksum.isSure());
            assertEquals(List.of(7), checksum.corrupt());
        }
    }
}
