package io.github.ytbeam.cli.load;

import static com.google.common.base.Preconditions.checkArgument;

import io.github.ytbeam.sorted.model.YtMutation;
import io.github.ytbeam.sorted.model.YtWriteMode;
import java.util.Map;
import java.util.Objects;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads a line as a mutation.
 *
 * @param deleteFlag a boolean field, not a column, that marks a delete
 */
public record LineToMutation(YtWriteMode mode, @Nullable String deleteFlag)
    implements SerializableFunction<Line, YtMutation> {
  @Override
  public YtMutation apply(Line line) {
    YtMutation merged = line.merged();
    if (merged != null) {
      return merged;
    }
    Map<String, @Nullable Object> fields = JsonLine.parse(line);
    Object flag = deleteFlag == null ? null : fields.remove(deleteFlag);
    checkArgument(
        flag == null || flag instanceof Boolean,
        "the field \"%s\" must be true or false",
        deleteFlag);
    return switch (Objects.equals(flag, true) ? YtWriteMode.DELETE : mode) {
      case UPDATE -> YtMutation.update(fields);
      case OVERWRITE -> YtMutation.overwrite(fields);
      case DELETE -> YtMutation.delete(fields);
    };
  }
}
