-- lz4 halves the time to insert long text. A server built without it keeps its default.
DO $$ BEGIN
  ALTER TABLE "step_pages" ALTER COLUMN "steps" SET COMPRESSION lz4;
  ALTER TABLE "tasks" ALTER COLUMN "instruction" SET COMPRESSION lz4;
  ALTER TABLE "forks" ALTER COLUMN "query" SET COMPRESSION lz4, ALTER COLUMN "prefix" SET COMPRESSION lz4, ALTER COLUMN "evidence" SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN NULL;
END $$;
