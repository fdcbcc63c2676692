\set a -9223372036854775807 / -1 - abs(:a) * 1
\set b int(exp(ln(double(:a)))) # 5 | 2 & 1 >> 64
\set c random_exponential(-1, 1, 1e-9) + random_gaussian(0, 1, 2)
