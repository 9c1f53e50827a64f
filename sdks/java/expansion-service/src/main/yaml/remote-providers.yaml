# For an expansion service that you have started yourself, on port 8097.
- type: remote
  config:
    address: localhost:8097
  transforms:
    WriteToYtSortedTable: beam:schematransform:io.github.ytbeam:yt_sorted_table_write:v1
    ReadFromYtSortedTable: beam:schematransform:io.github.ytbeam:yt_sorted_table_read:v1
    LookupInYtSortedTable: beam:schematransform:io.github.ytbeam:yt_sorted_table_lookup:v1
