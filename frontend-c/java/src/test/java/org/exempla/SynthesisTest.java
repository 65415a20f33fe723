package org.exempla;

import static org.exempla.Tasks.assertRefused;
import static org.exempla.Tasks.onBytes;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;

public final class SynthesisTest {
    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();

    private final Exempla exempla = new Exempla(Tasks.PATIENT.withBudget(200_000_000));

    @After
    public void close() {
        exempla.close();
    }

    @Test
    public void findsFunctionsOfEveryResultType() throws Exception {
        Synthesis sum = exempla.synthesize(onBytes(10, data -> Arrays.stream(data).sum()));
        assertEquals(300, sum.program().applyAsInt(new byte[] {100, (byte) 200}));
        assertTrue(sum.isSure() && sum.question().isEmpty());
        assertTrue(sum.probability() > 0.5 && sum.probability() <= 1 && !sum.isCoincidence());
        assertEquals(Effort.Stop.FINISHED, sum.effort().stop());

        Examples doubled = onBytes(10, data -> Arrays.stream(data).map(x -> 2 * x).toArray());
        assertArrayEquals(new int[] {8, -2}, exempla.synthesize(doubled).program().applyAsArray(List.of(4, -1)));

        Program rises = exempla.synthesize(onBytes(60, data -> data[0] < data[1])).program();
        assertEquals(Value.of(true), rises.apply(new int[] {1, 200, 0}));
        assertFalse(rises.test(new int[] {200, 1, 255}));
    }

    @Test
    public void saysWhyItFinishedAndWhatItTried() throws Exception {
        Examples sums = onBytes(10, data -> Arrays.stream(data).sum());
        Synthesis plain = exempla.synthesize(sums);
        assertNotEquals(Synthesis.Ending.MEMORY, plain.ending().orElseThrow());
        assertEquals(Optional.empty(), plain.explanation());
        try (Exempla explaining = new Exempla(Tasks.PATIENT.withExplanations().withBudget(1_000_000))) {
            assertTrue(explaining.synthesize(sums).explanation().orElseThrow().contains("candidates"));
            assertEquals(Optional.empty(), explaining.synthesize(Tasks.noise()).ending());
        }
    }

    @Test
    public void aProgramComesBackFromItsBytes() {
        Program add = Program.parse("exempla program 1\nfn add(a: int, b: int) -> int\nreturn a + b").withTypes("u8,u8,u8");
        byte[] record = add.toBytes();
        assertEquals(add, Program.fromBytes(record));
        assertEquals(44, Program.fromBytes(record).applyAsInt(200, 100));
        record[9] ^= 1;
        assertRefused("checksum", () -> Program.fromBytes(record));
    }

    @Test
    public void sourceAndItsTestCompileAndAgreeWithTheProgram() throws Exception {
        Synthesis found = exempla.synthesize(onBytes(10, data -> Arrays.stream(data).sum() & 0xFF));
        SourceOptions options =
                SourceOptions.java().withPackage("com.example").withClass("Frames").withName("check");
        SourceOptions typed = options.withTypes("u8[],u8");
        Map<String, String> sources = Map.of("Frames", found.source(typed), "FramesTest", found.testSource(typed));
        try (URLClassLoader loader = Tasks.compile(folder.getRoot().toPath(), sources)) {
            byte[] frame = {(byte) 0xF0, 0x21, (byte) 0x99};
            Object check = loader.loadClass("com.example.Frames").getMethod("check", byte[].class).invoke(null, frame);
            assertEquals(found.program().applyAsInt(frame), check);
            var test = loader.loadClass("com.example.FramesTest").getMethod("main", String[].class);
            test.setAccessible(true);
            test.invoke(null, (Object) new String[0]);
        }
        assertTrue(found.source(SourceOptions.c()).contains("int32_t f(const int32_t *data, size_t data_len)"));
        assertTrue(found.program().source(SourceOptions.rust()).contains("pub fn f(data: &[i32])"));
        assertTrue(found.program().source(SourceOptions.python()).contains("def f(data: list[int])"));
        assertRefused("example", () -> found.source(options.withTypes("i8[],u8")));
        assertRefused("type 2", () -> found.source(options.withTypes("u8[],long")));
    }

    @Test
    public void anyNamesGiveValidCode() throws Exception {
        Examples examples = new Examples("class", "\uD83D\uDE00 */\0");
        for (int a = 0; a < 10; a++) {
            examples.given(a * a, 17 - a).expect(a * a - (17 - a));
        }
        Program program = exempla.synthesize(examples).program();
        Tasks.compile(folder.getRoot().toPath(), Map.of("F", program.source())).close();
    }

    @Test
    public void textStaysTextWhetherTypedOrGiven() throws Exception {
        Examples given = new Examples();
        StringBuilder lines = new StringBuilder();
        for (String words : new String[] {"Hello World", "crc", "a1 b2", "Zigzag?", "two MORE words"}) {
            String upper = words.toUpperCase(Locale.ROOT);
            given.given(words).expect(upper);
            lines.append('"' + words + "\" -> \"" + upper + "\"\n");
        }
        Examples typed = Examples.parse(lines.toString());
        assertEquals(given.asList(), typed.asList());
        for (Examples examples : new Examples[] {given, typed}) {
            Program program = exempla.synthesize(examples).program();
            assertEquals("QUIZ 7", program.apply("quiz 7").asText());
            assertTrue(program.source(SourceOptions.java()).contains("static String f(String "));
        }
    }

    @Test
    public void numbersTypedAsUnsignedAreDividedAsSuch() throws Exception {
        Examples tenths = Examples.parse("4000000000 -> 400000000\n57 -> 5\n3123456789 -> 312345678\n"
                + "2999 -> 299\n2147483659 -> 214748365\n1000000 -> 100000");
        assertEquals(429496729, exempla.synthesize(tenths).program().applyAsInt(-1));
    }

    @Test
    public void programsAreSavedAsText() throws Exception {
        Program largest = exempla.synthesize(onBytes(10, data -> Arrays.stream(data).max().orElse(0))).program();
        exempla.close();
        Program loaded = Program.parse(largest.toString());
        assertEquals(largest, loaded);
        assertEquals(9, loaded.applyAsInt(new int[] {4, 9, 2}));
        assertRefused("input 1 is a number", () -> loaded.apply(3));
        assertRefused("the number of inputs is 0", loaded::apply);
        assertRefused("not an array", () -> loaded.applyAsArray(new int[] {1}));
        assertRefused("line 1", () -> Program.parse("return 1"));
    }

    @Test
    public void answeringQuestionsEndsInTheIntendedFunction() throws Exception {
        Examples examples = new Examples("a", "b").given(3, 9).expect(9).given(8, 5).expect(8);
        Synthesis found = exempla.synthesize(examples);
        assertFalse(found.isSure());
        for (int asked = 0; asked < 20 && found.question().isPresent(); asked++) {
            Synthesis.Question question = found.question().get();
            Object[] inputs = question.inputs().toArray();
            assertEquals(question.output(), found.program().apply(inputs));
            for (Synthesis.Rival rival : question.rivals()) {
                assertEquals(rival.output(), rival.program().apply(inputs));
                assertNotEquals(question.output(), rival.output());
            }
            examples.given(inputs).expect(Math.max(question.inputs().get(0).asInt(), question.inputs().get(1).asInt()));
            found = exempla.synthesize(examples);
        }
        assertTrue(found.isSure());
        assertEquals(40, found.program().applyAsInt(40, 7));
    }

    @Test
    public void uncoveredCasesAreNamed() throws Exception {
        List<Synthesis.Gap> gaps = exempla.synthesize(onBytes(10, data -> data[0])).gaps();
        assertTrue(gaps.toString(), gaps.contains(new Synthesis.Gap(0, "empty", "input 1 is never empty")));
    }

    @Test
    public void aTypoIsNamedAndCanBeAllowed() throws Exception {
        int[] index = {0};
        Examples examples = onBytes(12, data -> Arrays.stream(data).sum() + (index[0]++ == 4 ? 90_001 : 0));
        Hints hints = Hints.none().withSketch("fn f(xs: [int]) -> int\nfor i in 0..len(xs)\ns += ?\nend\nreturn s");
        Synthesis strict = exempla.synthesize(examples, hints);
        Value meant = Value.of(examples.asList().get(4).output().asInt() - 90_001);
        assertEquals(new Synthesis.Miss(4, Optional.of(meant)), strict.likelyTypo().orElseThrow());
        ExemplaException none = assertThrows(ExemplaException.class, strict::program);
        assertEquals(ExemplaException.Reason.NO_ANSWER, none.reason());
        assertTrue(none.getMessage(), none.getMessage().contains("example 5 may be a typo"));

        Synthesis lenient = exempla.synthesize(examples, Hints.none().withAllowedMisses(1));
        assertEquals(3, lenient.program().applyAsInt(new int[] {1, 2}));
        assertEquals(1, lenient.nearest().orElseThrow().missCount());
    }

    @Test
    public void noisyReadingsFitWithinATolerance() throws Exception {
        Examples readings = new Examples("raw").within(2);
        for (int raw = 0; raw < 3000; raw += 101) {
            readings.given(raw).expect(3 * raw + 40 + raw % 5 - 2);
        }
        assertEquals(3 * 1234 + 40, exempla.synthesize(readings).program().applyAsInt(1234), 2);
    }

    @Test
    public void hintsSteerTheAnswer() throws Exception {
        Examples eighths = onBytes(12, data -> data[0] / 8);
        String shifted = exempla.synthesize(eighths, Hints.none().withForbidden("/ %")).source(SourceOptions.c());
        assertTrue(shifted, shifted.contains(">> 3"));
        String divided = exempla.synthesize(eighths, Hints.none().withAllowed("div")).program().toString();
        assertTrue(divided, divided.contains("/ 8"));
        Hints limit = Hints.none().withSketch("fn big(x: int) -> bool\nreturn x > ??").withConstants(4321);
        Examples sides = Examples.parse("9000 -> true\n12 -> false\n7000 -> true\n2000 -> false");
        assertTrue(exempla.synthesize(sides, limit).program().toString().contains("x > 4321"));
    }

    @Test
    public void aSketchFindsThirtyTwoBitConstants() throws Exception {
        Examples examples = onBytes(10, data -> {
            CRC32C crc = new CRC32C();
            Arrays.stream(data).forEach(crc::update);
            return crc.getValue();
        });
        String sketch = """
                fn check(data: [int]) -> int
                    crc = ??
                    for i in 0..len(data)
                        crc ^= data[i]
                        for bit in 0..8
                            crc = crc & 1 ? crc >>> 1 ^ ?? : crc >>> 1
                        end
                    end
                    return crc ^ ??
                """;
        Program check = exempla.synthesize(examples, Hints.none().withSketch(sketch)).program();
        assertEquals(0xE3069283, check.applyAsInt("123456789".toCharArray()));
        assertTrue(check.source(), check.source().contains("static int check(int[] data)"));
    }

    @Test
    public void aSavedProgramKeepsItsTypesAndNames() {
        Program plain = Program.parse("exempla program 1\nfn add(left: int, right: int) -> int\nreturn left + right");
        Program saved = Program.parse(plain.withTypes("u8,i8,u8").toString());
        assertEquals(44, saved.applyAsInt(200, 100));
        assertEquals(210, saved.applyAsInt(215, (byte) -5));
        assertTrue(saved.source(SourceOptions.c()).contains("uint8_t add(uint8_t left, int8_t right)"));
        assertRefused("needs 3 types", () -> plain.withTypes("u8,u8"));
    }

    @Test
    public void anAnswerCallsTheUsersOwnFunction() throws Exception {
        Hints hints = Hints.none().withLibrary("fn bcd(n: int) -> int\nreturn n / 10 << 4 | n % 10");
        Examples examples = Examples.parse("12 -> 0x92\n59 -> 0xD9\n7 -> 0x87");
        Hints sketched = hints.withSketch("fn f(n: int) -> int\nreturn bcd(n) + ??");
        Program saved = Program.parse(exempla.synthesize(examples, sketched).program().toString());
        assertEquals(0xB4, saved.applyAsInt(34));
        assertRefused("the library, line 2", () -> exempla.synthesize(examples, hints.withLibrary("fn g() -> int\nreturn x")));
    }

    @Test
    public void typedLinesAndFramesAreRead() {
        Examples.Example typed = Examples.parse("xs, k -> ys\r\n[1, 2], 0x10 -> [17, 18]\r\n").asList().get(0);
        assertEquals(List.of(Value.of(new int[] {1, 2}), Value.of(16)), typed.inputs());
        assertEquals("[17, 18]", typed.output().toString());
        Examples.Example frame = Examples.parseHex("A1 93 66 -> 72").asList().get(0);
        assertEquals(List.of(Value.of(new byte[] {(byte) 0xA1, (byte) 0x93, 0x66})), frame.inputs());
        assertEquals(0x72, frame.output().asInt());
        assertRefused("line 2", () -> Examples.parse("1 -> 2\n3 -> [4"));
    }

    @Test
    public void badInputIsRefusedByName() {
        Examples one = new Examples().given(1).expect(2);
        assertRefused("no examples", () -> exempla.synthesize(new Examples()));
        assertRefused("example 2: this contradicts", () -> exempla.synthesize(Examples.parse("1 -> 2").given(1).expect(3)));
        assertRefused("has 9", () -> exempla.synthesize(new Examples().given(1, 2, 3, 4, 5, 6, 7, 8, 9).expect(0)));
        assertRefused("limit", () -> exempla.synthesize(new Examples().given(new int[1 << 21]).expect(0)));
        assertRefused("`sqrt` is not one of", () -> exempla.synthesize(one, Hints.none().withForbidden("sqrt")));
        assertRefused("the sketch, line 1", () -> exempla.synthesize(one, Hints.none().withSketch("return ??")));
        assertRefused("9 constants", () -> exempla.synthesize(one, Hints.none().withConstants(new int[9])));
        assertRefused("a Double is not", () -> one.given(1.5));
        assertRefused("does not fit 32 bits", () -> one.given(1L << 32));
        assertRefused("negative", () -> one.within(-1));
        assertRefused("threads", () -> Settings.defaults().withThreads(0));
        assertRefused("ONNX", () -> new Exempla(Settings.defaults().withModel(new byte[] {1, 2, 3})).close());
        assertThrows(NullPointerException.class, () -> one.given(1, null));
    }
}
