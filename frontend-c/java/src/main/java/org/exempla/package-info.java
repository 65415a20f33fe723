/**
 * Turns input/output examples into functions, fits formulas and finds round trips.
 *
 * <p>Start at {@link org.exempla.Exempla}, the only class that needs closing. Every class but
 * {@link org.exempla.Examples} may be shared between threads. A null argument throws a
 * {@link java.lang.NullPointerException}.
 */
package org.exempla;
