- include: provider-type.yaml

- type: ytbeam
  config:
    service:
      type: javaJar
      config:
        # Beam looks for a relative jar in two folders at once, so the build fills in an absolute path.
        jar: >-
          ${service.jar}
  transforms:
    WriteToYtSortedTable: beam:schematransform:io.github.ytbeam:yt_sorted_table_write:v1
    ReadFromYtSortedTable: beam:schematransform:io.github.ytbeam:yt_sorted_table_read:v1
    LookupInYtSortedTable: beam:schematransform:io.github.ytbeam:yt_sorted_table_lookup:v1
    ReadFromYtQueue: beam:schematransform:io.github.ytbeam:yt_queue_read:v1
    WriteToYtQueue: beam:schematransform:io.github.ytbeam:yt_queue_write:v1
    ReadFromYtStaticTable: beam:schematransform:io.github.ytbeam:yt_static_table_read:v1
    WriteToYtStaticTable: beam:schematransform:io.github.ytbeam:yt_static_table_write:v1
    MirrorDebeziumToYt: beam:schematransform:io.github.ytbeam:yt_debezium_write:v1
