CREATE TABLE items(id INTEGER PRIMARY KEY, kind INTEGER, label TEXT);
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 10000)
INSERT INTO items SELECT n, n * 7919 % 101, printf('%x-%d', n * 2654435761 % 65536, n % 13) FROM numbers;
CREATE INDEX by_label ON items(label);
DELETE FROM items WHERE id % 7 = 3;
UPDATE items SET label = upper(label) WHERE kind < 20;
SELECT kind, count(*), min(label), max(label), avg(id) FROM items GROUP BY kind ORDER BY 2, 1;
SELECT count(*) FROM items a JOIN items b ON a.label = b.label AND a.id < b.id;
SELECT id, sum(kind) OVER (ORDER BY label, id ROWS 5 PRECEDING) FROM items WHERE label LIKE 'ab%';
VACUUM;
PRAGMA integrity_check;
