package org.exempla;

import java.time.Duration;
import java.util.Locale;

/**
 * How a search went.
 *
 * @param stop why it ended
 * @param work the units of work done, as {@link Settings#withBudget} counts them
 * @param elapsed the time taken
 */
public record Effort(Stop stop, long work, Duration elapsed) {
    /** Why a search ended. */
    public enum Stop {
        /** It had no reason to go on. */
        FINISHED,
        /** Its budget was spent. */
        BUDGET,
        /** Its timeout passed. */
        TIMEOUT,
        /** It was told to stop. */
        INTERRUPTED
    }

    static Effort read(Reply reply) {
        Stop stop = Stop.valueOf(reply.text().toUpperCase(Locale.ROOT));
        return new Effort(stop, reply.wide(), Duration.ofNanos(reply.wide()));
    }
}
