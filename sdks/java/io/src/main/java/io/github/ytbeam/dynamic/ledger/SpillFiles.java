package io.github.ytbeam.dynamic.ledger;

import com.google.common.collect.MapMaker;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps bytes in temporary files for as long as their {@link Part} is reachable.
 *
 * <p>Only the garbage collector can tell when that ends, since a runner may be writing a checkpoint
 * from objects that its state has already dropped. A file is unlinked when it is opened, so it also
 * goes with a process that is killed.
 */
final class SpillFiles {
  private static final long FILE_BYTES = 32 << 20;
  // Had the bytes stayed on the heap, this many of them would have caused a collection too.
  private static final long FILES_PER_COLLECTION =
      Math.max(1L << 30, Runtime.getRuntime().maxMemory()) / FILE_BYTES;

  // A runner makes many copies of one batch, and they share a part.
  private final Map<HashCode, Part> parts = new MapMaker().weakValues().makeMap();
  private final List<WeakReference<RandomAccessFile>> files = new ArrayList<>();
  private WeakReference<@Nullable RandomAccessFile> latest = new WeakReference<>(null);
  private long filesAfterCollection;

  /**
   * Some bytes of a file. The file is not a channel, which one thread's interrupt would close for
   * all.
   */
  record Part(RandomAccessFile file, long offset, int length) {
    byte[] read() throws IOException {
      byte[] bytes = new byte[length];
      synchronized (file) {
        file.seek(offset);
        file.readFully(bytes);
      }
      return bytes;
    }
  }

  Part keep(byte[] bytes) throws IOException {
    return keep(Hashing.sha256().hashBytes(bytes), bytes);
  }

  private synchronized Part keep(HashCode hash, byte[] bytes) throws IOException {
    Part part = parts.get(hash);
    if (part == null) {
      RandomAccessFile file = fileWithRoom();
      synchronized (file) {
        part = new Part(file, file.length(), bytes.length);
        file.seek(part.offset());
        file.write(bytes);
      }
      parts.put(hash, part);
    }
    return part;
  }

  private RandomAccessFile fileWithRoom() throws IOException {
    RandomAccessFile file = latest.get();
    if (file != null && file.length() < FILE_BYTES) {
      return file;
    }
    // The parts take so little heap that old ones might never be collected, and the disk would
    // fill.
    if (openFiles() > filesAfterCollection + Math.max(filesAfterCollection, FILES_PER_COLLECTION)) {
      System.gc();
      filesAfterCollection = openFiles();
    }
    filesAfterCollection = Math.min(filesAfterCollection, openFiles());
    File path = Files.createTempFile("ytbeam-sealed-", ".tmp").toFile();
    file = new RandomAccessFile(path, "rw");
    if (!path.delete()) {
      path.deleteOnExit(); // Windows does not remove an open file.
    }
    files.add(new WeakReference<>(file));
    latest = new WeakReference<>(file);
    return file;
  }

  private int openFiles() {
    files.removeIf(file -> file.get() == null);
    return files.size();
  }
}
