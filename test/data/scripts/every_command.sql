-- Seeds the fuzzer with each thing that a script can have.
\set a random(1, 100 * :scale) + \
  permute(hash(:client_id), 10) % 3
\set b CASE WHEN :a > 5 AND NOT :a IS NULL THEN pow(2, 0.5) ELSE ~:a << 1 END
\setrandom c 1 9 gaussian 2.5
\if :a < 10
  SELECT ':a', $t$;$t$, E'\'' /* a /* b */ c */, :b::int AS d \gset p_
\elif random_zipfian(1, 9, 1.5) = least(1, 2)
  SELECT 1 \; SELECT "x" FROM t \aset
\else
  \sleep :a us
\endif
\startpipeline
UPDATE t SET x = -:c;
\endpipeline
