CREATE TABLE raw.loans (id integer, due date, returned date);

CREATE VIEW staging.loans AS
SELECT id, returned - due AS days_late FROM raw.loans WHERE returned IS NOT NULL;

CREATE VIEW marts.fines AS
SELECT sum(greatest(days_late, 0)) * 20 AS cents FROM staging.loans;

COMMENT ON VIEW marts.fines IS 'What readers owe for books that they have returned.';
