package io.github.ytbeam.emulator.rpc;

import static io.github.ytbeam.emulator.error.Refusal.check;

import io.github.ytbeam.messages.RowsetDescriptor;
import io.github.ytbeam.messages.RowsetDescriptor.NameTableEntry;
import io.github.ytbeam.messages.WireSchema;
import io.github.ytbeam.protocol.rpc.WireRowset;
import io.github.ytbeam.protocol.schema.Column;
import io.github.ytbeam.protocol.schema.ColumnType;
import io.github.ytbeam.protocol.schema.ColumnType.Member;
import io.github.ytbeam.protocol.schema.SimpleType;
import io.github.ytbeam.protocol.schema.TableSchema;
import io.github.ytbeam.protocol.schema.ValueType;
import io.github.ytbeam.protocol.yson.YsonBinary;
import io.github.ytbeam.vendor.protobuf.ByteString;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The messages that describe the columns of a rowset or a table. */
final class Descriptors {
  private static final int VERSION = 1;
  private static final int UNVERSIONED = 1;

  private Descriptors() {}

  /** Returns the columns that the ids in a request's rowset stand for. */
  static List<String> namesIn(RowsetDescriptor descriptor) {
    check(
        descriptor.getWireFormatVersion() == VERSION
            && descriptor.getRowsetKind() == UNVERSIONED
            && descriptor.getRowsetFormat() == 0,
        "Unsupported rowset: expected an unversioned one in version 1 of the wire format");
    List<String> names =
        descriptor.hasSchema()
            ? descriptor.getSchema().getColumnsList().stream()
                .map(WireSchema.Column::getName)
                .toList()
            : descriptor.getNameTableEntriesList().stream().map(NameTableEntry::getName).toList();
    check(Set.copyOf(names).size() == names.size(), "Duplicate column name in a name table");
    return names;
  }

  /** Describes a reply's columns twice: C++ reads the schema, and Go the entries. */
  static RowsetDescriptor of(List<Member> columns) {
    RowsetDescriptor.Builder descriptor =
        RowsetDescriptor.newBuilder().setWireFormatVersion(VERSION).setRowsetKind(UNVERSIONED);
    descriptor.getSchemaBuilder().setStrict(true).setUniqueKeys(false);
    for (Member column : columns) {
      descriptor.getSchemaBuilder().addColumns(column(column.name(), column.type()));
      descriptor
          .addNameTableEntriesBuilder()
          .setName(column.name())
          .setType(WireRowset.codeOf(column.type().valueType()))
          .setLogicalType(logicalCode(column.type()));
    }
    return descriptor.build();
  }

  static WireSchema of(TableSchema table) {
    WireSchema.Builder schema =
        WireSchema.newBuilder().setStrict(true).setUniqueKeys(!table.keyColumns().isEmpty());
    for (Column column : table.columns()) {
      WireSchema.Column.Builder wire = column(column.name(), column.type());
      Optional.ofNullable(column.lock()).ifPresent(wire::setLock);
      Optional.ofNullable(column.expression()).ifPresent(wire::setExpression);
      Optional.ofNullable(column.aggregate()).ifPresent(wire::setAggregate);
      if (column.isKey()) {
        wire.setSortOrder("ascending".equals(column.sortOrder()) ? 0 : 1);
      }
      schema.addColumns(wire);
    }
    return schema.build();
  }

  private static WireSchema.Column.Builder column(String name, ColumnType type) {
    WireSchema.Column.Builder column =
        WireSchema.Column.newBuilder()
            .setName(name)
            .setStableName(name)
            .setType(physicalCode(type))
            .setTypeV3(ByteString.copyFrom(YsonBinary.write(type.toYson())));
    return type.nullable() ? column : column.setRequired(true);
  }

  /** The older type system has no composites, and calls them {@code any}. */
  private static int physicalCode(ColumnType type) {
    ValueType stored = type.valueType();
    return WireRowset.codeOf(stored == ValueType.COMPOSITE ? ValueType.ANY : stored);
  }

  private static int logicalCode(ColumnType type) {
    if (type.valueType() == ValueType.COMPOSITE || !(type.present() instanceof SimpleType simple)) {
      return physicalCode(type);
    }
    return switch (simple) {
      case NULL, INT64, UINT64, DOUBLE, BOOL, STRING, YSON -> physicalCode(type);
      case INT8 -> 0x1000;
      case UINT8 -> 0x1001;
      case INT16 -> 0x1003;
      case UINT16 -> 0x1004;
      case INT32 -> 0x1005;
      case UINT32 -> 0x1006;
      case UTF8 -> 0x1007;
      case DATE -> 0x1008;
      case DATETIME -> 0x1009;
      case TIMESTAMP -> 0x100a;
      case INTERVAL -> 0x100b;
      case VOID -> 0x100c;
      case FLOAT -> 0x100d;
      case JSON -> 0x100e;
      case UUID -> 0x100f;
      case DATE32 -> 0x1010;
      case DATETIME64 -> 0x1011;
      case TIMESTAMP64 -> 0x1012;
      case INTERVAL64 -> 0x1013;
      case TZ_DATE -> 0x1014;
      case TZ_DATETIME -> 0x1015;
      case TZ_TIMESTAMP -> 0x1016;
      case TZ_DATE32 -> 0x1017;
      case TZ_DATETIME64 -> 0x1018;
      case TZ_TIMESTAMP64 -> 0x1019;
    };
  }
}
