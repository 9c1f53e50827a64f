package io.github.ytbeam.dynamic.write;

import io.github.ytbeam.batch.SchemaCheck;

/** A write's options, as they apply to one input. */
public record WritePlan<T>(WriteSpec spec, ElementReader<T> reader, SchemaCheck elements) {}
