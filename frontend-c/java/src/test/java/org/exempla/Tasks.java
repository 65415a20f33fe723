package org.exempla;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import javax.tools.ToolProvider;
import org.junit.function.ThrowingRunnable;

/** What the tests share. */
final class Tasks {
    /** A busy machine must not turn an answer into a timeout. */
    static final Settings PATIENT = Settings.defaults().withTimeout(Duration.ofMinutes(10));

    private Tasks() {}

    /** Examples of a function of one array of bytes. */
    static Examples onBytes(int count, Function<int[], Object> function) {
        Random random = new Random(1);
        Examples examples = new Examples("data");
        for (int left = count; left > 0; left--) {
            int[] data = random.ints(2 + random.nextInt(7), 0, 256).toArray();
            examples.given(data).expect(function.apply(data));
        }
        return examples;
    }

    /** Examples that no search ever ends on. */
    static Examples noise() {
        Random random = new Random(2);
        return onBytes(40, data -> random.nextInt());
    }

    static void assertRefused(String message, ThrowingRunnable call) {
        ExemplaException refusal = assertThrows(ExemplaException.class, call);
        assertEquals(refusal.getMessage(), ExemplaException.Reason.BAD_INPUT, refusal.reason());
        assertTrue(refusal.getMessage(), refusal.getMessage().contains(message));
    }

    /** Compiles sources, given by their classes' simple names, to a loader that cannot see Exempla. */
    static URLClassLoader compile(Path folder, Map<String, String> sources) throws IOException {
        List<String> arguments = new ArrayList<>(List.of("-Xlint:all", "-Werror", "-proc:none"));
        arguments.addAll(List.of("-classpath", folder.toString(), "-d", folder.toString()));
        for (Map.Entry<String, String> source : sources.entrySet()) {
            arguments.add(Files.writeString(folder.resolve(source.getKey() + ".java"), source.getValue()).toString());
        }
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new));
        assertEquals(sources.toString(), 0, status);
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}, null);
    }
}
