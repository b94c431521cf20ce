-- The known names that those typed stand for. A blank beside a comma may or may not be meant.
WITH
all_known (name) AS ({known}),
known AS MATERIALIZED (SELECT DISTINCT name FROM all_known WHERE name NOT NULL),
as_typed (name) AS (VALUES {typed}),
typed (name) AS MATERIALIZED (SELECT iif(name IN known, name, trim(name)) FROM as_typed)
SELECT name FROM known WHERE name IN typed
UNION
SELECT known.name FROM typed CROSS JOIN known
WHERE typed.name NOT IN known AND known.name GLOB typed.name;
