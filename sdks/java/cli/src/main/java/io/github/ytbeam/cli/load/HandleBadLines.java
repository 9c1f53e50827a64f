package io.github.ytbeam.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.ytbeam.cli.wording.Wording;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.errorhandling.BadRecord;
import org.apache.beam.sdk.values.PCollection;
import org.jspecify.annotations.Nullable;

/**
 * Appends dead letters to a file, or fails the job if there is none. They are written as they come,
 * so that a job which fails later keeps them.
 */
final class HandleBadLines extends PTransform<PCollection<BadRecord>, PCollection<Void>> {
  private static final long serialVersionUID = 1L;

  private final @Nullable String file;
  private final Wording wording;

  HandleBadLines(@Nullable Path file, Wording wording) {
    this.wording = wording;
    this.file = file == null ? null : file.toAbsolutePath().toString();
  }

  @Override
  public PCollection<Void> expand(PCollection<BadRecord> input) {
    return input.apply(ParDo.of(new HandleFn(file, wording)));
  }

  private static final class HandleFn extends DoFn<BadRecord, Void> {
    private static final long serialVersionUID = 1L;

    private final @Nullable String file;
    private final Wording wording;

    private HandleFn(@Nullable String file, Wording wording) {
      this.wording = wording;
      this.file = file;
    }

    @ProcessElement
    public void processElement(@Element BadRecord bad) throws IOException {
      DeadLetter letter = DeadLetter.of(bad, wording);
      if (file == null) {
        throw new LoadException(
            letter.toMessage() + " (--deadLetters=FILE sets bad lines aside and goes on)");
      }
      byte[] json = (letter.toJson() + "\n").getBytes(UTF_8);
      synchronized (HandleFn.class) {
        Files.write(Path.of(file), json, StandardOpenOption.APPEND);
      }
    }
  }
}
