-- Each variant is made, scored and rolled back.

BEGIN;
SELECT * FROM pg_temp.score(:'name', 'as published', :mistakes);
ROLLBACK;

BEGIN;
CALL pg_temp.hide_names();
SELECT * FROM pg_temp.score(:'name', 'meaningless names', :mistakes);
ROLLBACK;

BEGIN;
CALL pg_temp.inject_orphans(0.01);
SELECT * FROM pg_temp.score(:'name', '1% orphans', :mistakes);
ROLLBACK;

BEGIN;
CALL pg_temp.inject_orphans(0.05);
SELECT * FROM pg_temp.score(:'name', '5% orphans', :mistakes);
ROLLBACK;

-- proj's keys are not minimal in its data, so no search of the data could find them.
BEGIN;
CALL pg_temp.drop_keys();
SELECT * FROM pg_temp.score(:'name', 'keys dropped', :mistakes) WHERE :'name' <> 'proj';
ROLLBACK;
