# Copies what a queue has had since a time into a static table, in place of its rows.
# docs/yaml-and-python.md says how to run it. The cluster comes from YT_PROXY.
pipeline:
  type: chain
  transforms:
    - type: ReadFromYtQueue
      config:
        queue: {{ queue | default("//home/shop/views") | tojson }}
        start_time: {{ since | default("2025-01-01T00:00:00.000Z") | string | tojson }}
        finite: true

    - type: WriteToYtStaticTable
      config:
        table: {{ table | default("//home/shop/views_archive") | tojson }}
        write_mode: REPLACE

providers:
  - include: {{ providers | default("../../sdks/java/expansion-service/target/providers.yaml") | tojson }}
