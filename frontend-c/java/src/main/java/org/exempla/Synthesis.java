package org.exempla;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a search for a function found, and how far to trust it. */
public final class Synthesis {
    private final Examples examples;
    private final Hints hints;
    private final Effort effort;
    private final Optional<Ending> ending;
    private final Optional<String> explanation;
    private final Optional<Program> answer;
    private final boolean sure;
    private final double probability;
    private final boolean coincidence;
    private final List<Extent> scope;
    private final Optional<Question> question;
    private final List<Gap> gaps;
    private final Optional<Nearest> nearest;
    private final boolean hasTypo;

    /** Why a search had no reason to go on. */
    public enum Ending {
        /** No cheaper program was left to try. */
        EXHAUSTED,
        /** A cheaper program became too unlikely to wait for. */
        PATIENCE,
        /** There is no answer, and more memory would let the search go further. */
        MEMORY
    }

    /**
     * A small input like the examples', whose output would tell most. Add it to the examples and search again.
     *
     * @param inputs one value for each parameter
     * @param output what the answer gives
     * @param rivals programs that fit every example too and give something else, likeliest first; none if the
     *     examples are just too few
     */
    public record Question(List<Value> inputs, Value output, List<Rival> rivals) {}

    /**
     * Another program that fits.
     *
     * @param program the program
     * @param output what it gives for the question's inputs
     */
    public record Rival(Program program, Value output) {}

    /**
     * A case that no example shows, and on which the answer's behaviour is a guess.
     *
     * @param parameter the parameter's position, from 0
     * @param kind {@code negative}, {@code zero}, {@code empty}, {@code length}, {@code unsorted},
     *     {@code repeats}, {@code unequal}, {@code beyond}, {@code bytes} or {@code bits}
     * @param description a sentence such as "input 1 is never empty"
     */
    public record Gap(int parameter, String kind, String description) {}

    /**
     * The values that the examples have in one place.
     *
     * @param parameter the parameter's position, from 0
     * @param low the least value
     * @param high the greatest value
     * @param description words that also name any element, such as "element 2 of input 1 from 3 to 40"
     */
    public record Extent(int parameter, long low, long high, String description) {}

    /**
     * A program that fits at least half of the examples, but not all.
     *
     * @param program the program
     * @param missCount how many examples it misses
     * @param misses the first hundred of them
     */
    public record Nearest(Program program, int missCount, List<Miss> misses) {}

    /**
     * An example that a program does not reproduce.
     *
     * @param index the example's position, from 0
     * @param output what the program gives instead, unless it runs too long
     */
    public record Miss(int index, Optional<Value> output) {}

    Synthesis(Reply reply, Examples examples, Hints hints) {
        this.examples = examples;
        this.hints = hints;
        effort = Effort.read(reply);
        ending = reply.optional(from -> Ending.valueOf(from.text().toUpperCase(Locale.ROOT)));
        explanation = reply.optional(Reply::text);
        answer = reply.optional(Program::read);
        sure = reply.flag();
        probability = reply.real();
        coincidence = reply.flag();
        scope = reply.list(from -> new Extent(from.integer(), from.wide(), from.wide(), from.text()));
        question = reply.optional(Synthesis::readQuestion);
        gaps = reply.list(from -> new Gap(from.integer(), from.text(), from.text()));
        nearest = reply.optional(Synthesis::readNearest);
        hasTypo = reply.flag();
    }

    /** {@return the likeliest program that fits every example, or all but the allowed misses} */
    public Optional<Program> answer() {
        return answer;
    }

    /**
     * {@return the answer}
     *
     * @throws ExemplaException if there is none; the message names a likely typo
     */
    public Program program() {
        return answer.orElseThrow(() -> new ExemplaException(
                ExemplaException.Reason.NO_ANSWER,
                "found no function that fits the examples"
                        + likelyTypo().map(miss -> "; example " + (miss.index + 1) + " may be a typo").orElse("")));
    }

    /** {@return whether there is an answer, and the examples pin it down} */
    public boolean isSure() {
        return sure;
    }

    /** {@return the chance, from 0 to 1, that the answer is the function that was meant} */
    public double probability() {
        return probability;
    }

    /** {@return whether the answer very probably fits by chance} The command withholds such an answer. */
    public boolean isCoincidence() {
        return coincidence;
    }

    /** {@return where the examples span only a narrow part of an input's type} The verdict holds within these. */
    public List<Extent> scope() {
        return scope;
    }

    /** {@return what to ask the user about an answer that is not sure} */
    public Optional<Question> question() {
        return question;
    }

    /** {@return what the examples never covered, where the answer turns on it} */
    public List<Gap> gaps() {
        return gaps;
    }

    /**
     * {@return the best program that misses some examples} Beside an answer that fits them all, there is one only
     * if it misses one example and is much simpler.
     */
    public Optional<Nearest> nearest() {
        return nearest;
    }

    /** {@return the only example that the nearest program misses, unless the answer explains it} */
    public Optional<Miss> likelyTypo() {
        return nearest.filter(near -> hasTypo).map(near -> near.misses.get(0));
    }

    /** {@return how the search went} */
    public Effort effort() {
        return effort;
    }

    /** {@return why the search finished, unless a limit stopped it} */
    public Optional<Ending> ending() {
        return ending;
    }

    /**
     * {@return lines for a reader on what was tried and why the answer won} They are there only
     * {@linkplain Settings#withExplanations if asked for}, and their wording may change.
     */
    public Optional<String> explanation() {
        return explanation;
    }

    /**
     * {@return the answer as a source file} Unlike {@link Program#source(SourceOptions)}, it checks declared types
     * against the examples, and keeps to the hints' operators.
     *
     * @param options the language, names and types
     * @throws ExemplaException if there is no answer, or the types cannot hold an example
     */
    public String source(SourceOptions options) {
        return program().print(options, hints, examples, false);
    }

    /**
     * {@return a source file that checks {@link #source} against the examples} It needs no test framework.
     *
     * @param options the same as for the source
     * @throws ExemplaException if there is no answer, or the types cannot hold an example
     */
    public String testSource(SourceOptions options) {
        return program().print(options, hints, examples, true);
    }

    private static Question readQuestion(Reply reply) {
        return new Question(
                reply.list(Value::read),
                Value.read(reply),
                reply.list(from -> new Rival(Program.read(from), Value.read(from))));
    }

    private static Nearest readNearest(Reply reply) {
        return new Nearest(
                Program.read(reply),
                reply.integer(),
                reply.list(from -> new Miss(from.integer(), from.optional(Value::read))));
    }
}
