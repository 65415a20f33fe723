package org.exempla;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/** Finds the native library: at a given path, in the jar, or on the system's library path. */
final class NativeLoader {
    private static final String NAME = "exempla_jni";
    private static final String FILE = System.mapLibraryName(NAME);
    private static final String HOW_TO_BUILD = "To build for this machine, run `mvn package` in frontend-c/java on it. Or"
            + " run `cargo build --release -p exempla-jni` and start Java with -Dexempla.library=PATH/" + FILE + ".";

    private NativeLoader() {}

    static void load() {
        String given = System.getProperty("exempla.library");
        String platform = System.getProperty("os.name").split(" ")[0] + "-" + System.getProperty("os.arch");
        if (given != null) {
            loadGiven(given);
        } else if (NativeLoader.class.getResource(platform + "/" + FILE) != null) {
            loadCopy(() -> NativeLoader.class.getResourceAsStream(platform + "/" + FILE));
        } else {
            loadInstalled(platform);
        }
    }

    private static void loadGiven(String path) {
        try {
            System.load(Path.of(path).toAbsolutePath().toString());
        } catch (UnsatisfiedLinkError | InvalidPathException cause) {
            // The JVM lets only one class loader have a file, and says so in no other way than this.
            if (!String.valueOf(cause.getMessage()).contains("another classloader")) {
                throw failure("cannot load the library that exempla.library names: " + cause.getMessage(), cause);
            }
            loadCopy(() -> Files.newInputStream(Path.of(path)));
        }
    }

    private interface Source {
        InputStream open() throws IOException;
    }

    private static void loadCopy(Source source) {
        String folder = System.getProperty("exempla.tmpdir", System.getProperty("java.io.tmpdir"));
        try (InputStream library = source.open()) {
            // Only its owner can write the new file. Writing into it, unlike replacing it, keeps that so.
            Path copy = Files.createTempFile(Path.of(folder), null, "-" + FILE).toAbsolutePath();
            try {
                try (OutputStream out = Files.newOutputStream(copy)) {
                    library.transferTo(out);
                }
                System.load(copy.toString());
            } finally {
                // Windows cannot delete a library that is loaded.
                if (!copy.toFile().delete()) {
                    copy.toFile().deleteOnExit();
                }
            }
        } catch (IOException | InvalidPathException | UnsatisfiedLinkError cause) {
            throw failure(
                    "cannot load the native library from " + folder + " (" + cause + "). If that folder cannot be"
                            + " written or executed, name another with -Dexempla.tmpdir=FOLDER. " + HOW_TO_BUILD,
                    cause);
        }
    }

    private static void loadInstalled(String platform) {
        try {
            System.loadLibrary(NAME);
        } catch (UnsatisfiedLinkError cause) {
            throw failure(
                    "this jar carries the native library for " + carried() + ", not " + platform + ". " + HOW_TO_BUILD,
                    cause);
        }
    }

    private static String carried() {
        try (InputStream name = NativeLoader.class.getResourceAsStream("platform.txt")) {
            return name == null ? "no platform" : new String(name.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException unreadable) {
            return "another platform";
        }
    }

    private static ExemplaException failure(String message, Throwable cause) {
        ExemplaException failure = new ExemplaException(ExemplaException.Reason.NO_LIBRARY, message);
        failure.initCause(cause);
        return failure;
    }
}
