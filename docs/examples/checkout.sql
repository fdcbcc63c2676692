-- A customer pays for an order. Give the number of busy shops, as in -D shops=50.
\set shop random(1, :shops)
\set customer random(1, 200000)
\set cents random(100, 9999)
BEGIN;
UPDATE customers SET balance = balance - :cents WHERE id = :customer;
INSERT INTO orders (shop, customer, cents) VALUES (:shop, :customer, :cents);
COMMIT;
