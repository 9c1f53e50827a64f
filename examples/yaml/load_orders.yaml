# Loads a CSV file of orders into a table, and writes the bad rows to files of JSON Lines.
# docs/yaml-and-python.md says how to run it. The cluster comes from YT_PROXY.
pipeline:
  transforms:
    - name: Read
      type: ReadFromCsv
      config:
        path: {{ input | default("examples/data/orders.csv") | tojson }}
        # A quoted field may span lines.
        splittable: false
        # Left to guess, pandas would round amounts and long ids, and take a city named NA for a null.
        dtype: {id: str, placed_at: str, status: str, total: str, gift: boolean, city: str}
        keep_default_na: false
        na_values: [""]

    - name: ParseIds
      type: MapToFields
      input: Read
      config:
        language: python
        append: true
        drop: [id]
        fields:
          id:
            expression: int(id)
            output_type: integer

    - name: Write
      type: WriteToYtSortedTable
      input: ParseIds
      config:
        table: {{ table | default("//home/shop/orders") | tojson }}
        error_handling:
          output: bad_rows

    - name: Describe
      type: MapToFields
      input: Write.bad_rows
      config:
        language: python
        fields:
          row:
            expression: str(failed_row._asdict()) if failed_row else ""
            output_type: string
          cause: error_message

    - type: WriteToJson
      input: Describe
      config:
        path: {{ bad_rows | default("bad-orders.jsonl") | tojson }}

providers:
  - include: {{ providers | default("../../sdks/java/expansion-service/target/providers.yaml") | tojson }}
