# Scans the paid orders, looks up each one's city by its id, and writes files of JSON Lines.
# docs/yaml-and-python.md says how to run it. The cluster comes from YT_PROXY.
pipeline:
  type: chain
  transforms:
    - type: ReadFromYtSortedTable
      config:
        table: {{ table | default("//home/shop/orders") | tojson }}
        columns: [id, total]
        predicate: status = {status}
        placeholders: '{"status": "paid"}'

    - type: LookupInYtSortedTable
      config:
        # The table that was scanned serves here too, so that the example needs no other.
        table: {{ table | default("//home/shop/orders") | tojson }}
        columns: [city]

    # A step in Python keeps Beam from downloading a jar of its own for the next one.
    - type: MapToFields
      config:
        language: python
        fields:
          id: id
          total: total
          city:
            expression: (found and found.city) or "unknown"
            output_type: string

    - type: WriteToJson
      config:
        path: {{ output | default("paid-orders.jsonl") | tojson }}

providers:
  - include: {{ providers | default("../../sdks/java/expansion-service/target/providers.yaml") | tojson }}
