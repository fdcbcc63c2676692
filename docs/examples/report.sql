-- A shop's latest orders. No partition can be ruled out, so all are locked.
\set shop random(1, :shops)
SELECT id, cents FROM orders WHERE shop = :shop ORDER BY id DESC LIMIT 10;
