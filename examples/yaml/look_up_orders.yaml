# Scans the paid orders, looks up each one's city, adds a tax, and writes files of JSON Lines.
# docs/yaml-and-python.md says how to run it. The cluster comes from YT_PROXY.
pipeline:
  type: chain
  transforms:
    - type: ReadFromYtSortedTable
      config:
        table: {{ table | default("//home/shop/orders") | tojson }}
        columns: [id, total]
        predicate: status = {status}
        placeholders: {status: paid}

    - type: LookupInYtSortedTable
      config:
        # The table that was scanned serves here too, so that the example needs no other.
        table: {{ table | default("//home/shop/orders") | tojson }}
        columns: [city]

    # A decimal comes as text, which would compare and sort as text. Decimal makes it a number.
    - type: Filter
      config:
        language: python
        keep:
          callable: |
            from decimal import Decimal

            def costs_something(order):
                return order.total is not None and Decimal(order.total) > 0

    # WriteToJson goes through pandas, which rounds the integers of a column that has a null.
    - type: MapToFields
      config:
        language: python
        fields:
          line:
            output_type: string
            callable: |
              import decimal
              import json

              def to_json(order):
                  # By default Python rounds to 28 digits, and says nothing.
                  exact = decimal.Context(prec=80, traps=[decimal.Inexact, decimal.InvalidOperation])
                  with_tax = exact.multiply(decimal.Decimal(order.total), decimal.Decimal("1.2"))
                  fields = {
                      "id": order.id,
                      "total": order.total,
                      "with_tax": format(with_tax, "f"),
                      "city": (order.found and order.found.city) or "unknown",
                  }
                  return json.dumps(fields, ensure_ascii=False)

    - type: WriteToText
      config:
        path: {{ output | default("paid-orders.jsonl") | tojson }}

providers:
  - include: {{ providers | default("../../sdks/java/expansion-service/target/providers.yaml") | tojson }}
