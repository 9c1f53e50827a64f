package io.github.ytbeam.source;

import com.google.common.math.DoubleMath;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.beam.sdk.annotations.Internal;

/**
 * Keeps the doubles of a query exact on their way to a replica. A proxy prints the query again for
 * it, with six decimals to each double. Whole numbers survive that, so any other value that would
 * not becomes a quotient of whole ones, which the replica works out before it chooses key ranges.
 */
@Internal
public final class ExactDoubles {
  private static final int DECIMALS = 6;

  private static final String DOUBLE =
      "(?:\\d++\\.\\d*+|\\.\\d++|\\d++(?=[eE]))(?:[eE][+-]?\\d++)?";

  // Matches a double in group 3. Strings, names and placeholders match first, and hide the digits
  // in them.
  private static final Pattern TOKEN =
      Pattern.compile(QueryText.PLACEHOLDER + "|[A-Za-z_]\\w*+|(" + DOUBLE + ")|\\d++");

  private ExactDoubles() {}

  public static String in(String query) {
    return TOKEN
        .matcher(query)
        .replaceAll(
            token ->
                Matcher.quoteReplacement(
                    token.group(3) == null ? token.group() : exact(token.group(3))));
  }

  private static String exact(String literal) {
    double value = Double.parseDouble(literal);
    if (Double.isInfinite(value)
        || new BigDecimal(value).setScale(DECIMALS, RoundingMode.HALF_EVEN).doubleValue()
            == value) {
      return literal;
    }
    int halvings = 0;
    while (!DoubleMath.isMathematicalInteger(Math.scalb(value, halvings))) {
      halvings++;
    }
    // The divisor of a tiny value is too large for one double.
    int first = Math.min(halvings, Double.MAX_EXPONENT);
    return "(%s / %s%s)"
        .formatted(
            Math.scalb(value, halvings),
            Math.scalb(1.0, first),
            first < halvings ? " / " + Math.scalb(1.0, halvings - first) : "");
  }
}
