package io.github.ytbeam.changes;

import com.google.common.collect.ImmutableMap;
import io.github.ytbeam.sorted.model.YtTableSpec;
import java.io.Serializable;
import java.util.Map;

/**
 * The options that are particular to a mirror.
 *
 * @param hashTablets 0 for tables without a hash
 * @param attributes those of new tables
 */
record MirrorOptions(
    String root,
    long generation,
    boolean hasPartitionedTopics,
    boolean trustsColumnTypes,
    String placeholder,
    int hashTablets,
    ImmutableMap<String, Object> attributes)
    implements Serializable {

  YtTableSpec customize(YtTableSpec plain) {
    YtTableSpec spec = hashTablets == 0 ? plain : plain.withHashTablets(hashTablets);
    for (Map.Entry<String, Object> attribute : attributes.entrySet()) {
      spec = spec.withAttribute(attribute.getKey(), attribute.getValue());
    }
    return spec;
  }
}
