-- A small shop. Each order names its shop and its customer, and is filed in one
-- of 16 partitions.

CREATE TABLE shops (
    id   int PRIMARY KEY,
    name text NOT NULL
);

CREATE TABLE customers (
    id      int PRIMARY KEY,
    email   text NOT NULL UNIQUE,
    balance bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 90);

CREATE TABLE orders (
    id        bigserial,
    shop      int NOT NULL REFERENCES shops,
    customer  int NOT NULL REFERENCES customers,
    cents     int NOT NULL,
    placed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (customer, id)
) PARTITION BY RANGE (customer);

CREATE INDEX ON orders (shop, id);

CREATE TABLE orders_00 PARTITION OF orders FOR VALUES FROM (1) TO (12501);
CREATE TABLE orders_01 PARTITION OF orders FOR VALUES FROM (12501) TO (25001);
CREATE TABLE orders_02 PARTITION OF orders FOR VALUES FROM (25001) TO (37501);
CREATE TABLE orders_03 PARTITION OF orders FOR VALUES FROM (37501) TO (50001);
CREATE TABLE orders_04 PARTITION OF orders FOR VALUES FROM (50001) TO (62501);
CREATE TABLE orders_05 PARTITION OF orders FOR VALUES FROM (62501) TO (75001);
CREATE TABLE orders_06 PARTITION OF orders FOR VALUES FROM (75001) TO (87501);
CREATE TABLE orders_07 PARTITION OF orders FOR VALUES FROM (87501) TO (100001);
CREATE TABLE orders_08 PARTITION OF orders FOR VALUES FROM (100001) TO (112501);
CREATE TABLE orders_09 PARTITION OF orders FOR VALUES FROM (112501) TO (125001);
CREATE TABLE orders_10 PARTITION OF orders FOR VALUES FROM (125001) TO (137501);
CREATE TABLE orders_11 PARTITION OF orders FOR VALUES FROM (137501) TO (150001);
CREATE TABLE orders_12 PARTITION OF orders FOR VALUES FROM (150001) TO (162501);
CREATE TABLE orders_13 PARTITION OF orders FOR VALUES FROM (162501) TO (175001);
CREATE TABLE orders_14 PARTITION OF orders FOR VALUES FROM (175001) TO (187501);
CREATE TABLE orders_15 PARTITION OF orders FOR VALUES FROM (187501) TO (200001);

INSERT INTO shops SELECT n, 'shop ' || n FROM generate_series(1, 1000) n;
INSERT INTO customers (id, email)
    SELECT n, n || '@example.org' FROM generate_series(1, 200000) n;
INSERT INTO orders (shop, customer, cents)
    SELECT 1 + n % 1000, 1 + n / 5, 1000 FROM generate_series(0, 999999) n;
