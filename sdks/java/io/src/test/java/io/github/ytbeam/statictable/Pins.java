package io.github.ytbeam.statictable;

import static org.junit.Assert.assertArrayEquals;

import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.protocol.yson.YsonParser;
import io.github.ytbeam.stored.YsonCoder;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.ByteArrayCoder;
import org.apache.beam.sdk.runners.TransformHierarchy;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.reflect.DoFnSignature;
import org.apache.beam.sdk.transforms.reflect.DoFnSignatures;
import org.apache.beam.sdk.util.CoderUtils;

/** Spells out what outlives a release, for comparing with constants. */
public final class Pins {
  private Pins() {}

  /** Checks that a value is stored as format 1 of some YSON, and returns what is read back. */
  public static <T> T assertStoredAs(String yson, YsonCoder<T> coder, T value) throws IOException {
    ByteArrayOutputStream pinned = new ByteArrayOutputStream();
    pinned.write(1);
    ByteArrayCoder.of().encode(YsonBinary.write(YsonParser.parse(yson)), pinned);
    assertArrayEquals(pinned.toByteArray(), CoderUtils.encodeToByteArray(coder, value));
    return CoderUtils.decodeFromByteArray(coder, pinned.toByteArray());
  }

  /** Returns the names of the steps that run this package's code, with their state and timers. */
  public static List<String> steps(Pipeline pipeline) {
    List<String> steps = new ArrayList<>();
    pipeline.traverseTopologically(
        new Pipeline.PipelineVisitor.Defaults() {
          @Override
          public void visitPrimitiveTransform(TransformHierarchy.Node node) {
            if (node.getTransform() instanceof ParDo.MultiOutput<?, ?> parDo
                && parDo.getFn().getClass().getName().startsWith(Pins.class.getPackageName())) {
              DoFnSignature fn = DoFnSignatures.signatureForDoFn(parDo.getFn());
              TreeSet<String> ids = new TreeSet<>(fn.stateDeclarations().keySet());
              ids.addAll(fn.timerDeclarations().keySet());
              steps.add(node.getFullName() + " " + ids);
            }
          }
        });
    return steps;
  }
}
