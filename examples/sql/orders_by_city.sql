-- Counts the paid orders of each city into a table, which is created if it is missing.
-- docs/sql.md says how to run it. The cluster comes from --ytProxy or YT_PROXY.
CREATE EXTERNAL TABLE orders (id BIGINT, status VARCHAR, city VARCHAR)
TYPE ytsaurus
LOCATION '//home/shop/orders';

CREATE EXTERNAL TABLE orders_by_city (city VARCHAR, paid BIGINT)
TYPE ytsaurus
LOCATION '//home/shop/orders_by_city'
TBLPROPERTIES '{"create_if_needed": {"key_columns": ["city"]}}';

INSERT INTO orders_by_city
SELECT city, COUNT(*) FROM orders WHERE status = 'paid' GROUP BY city
