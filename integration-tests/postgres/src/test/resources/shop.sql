CREATE SCHEMA shop;

CREATE TABLE shop.customers (
  id integer PRIMARY KEY,
  visits integer NOT NULL,
  balance numeric(12, 2),
  token uuid,
  seen_at timestamptz,
  notes text,
  profile jsonb,
  photo bytea,
  scores integer[],
  devices uuid[],
  tags text[]
);

-- Without compression, every value above 2 kB is stored out of line.
ALTER TABLE shop.customers
  ALTER notes SET STORAGE EXTERNAL,
  ALTER profile SET STORAGE EXTERNAL,
  ALTER photo SET STORAGE EXTERNAL,
  ALTER scores SET STORAGE EXTERNAL,
  ALTER devices SET STORAGE EXTERNAL,
  ALTER tags SET STORAGE EXTERNAL;

-- The other tables differ in the type of their key, so that one workload fits all three.
CREATE TABLE shop.orders (LIKE shop.customers INCLUDING ALL);
ALTER TABLE shop.orders ALTER id TYPE uuid USING NULL;

CREATE TABLE shop.carts (LIKE shop.customers INCLUDING ALL);
ALTER TABLE shop.carts ALTER id TYPE text;

CREATE TABLE public.debezium_signal (id text PRIMARY KEY, type text NOT NULL, data text);
