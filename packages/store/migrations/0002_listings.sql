DROP INDEX "forks_newest";--> statement-breakpoint
ALTER TABLE "students" ADD COLUMN "fork_count" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "students" ADD COLUMN "task_count" integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "students" ADD COLUMN "added" integer;--> statement-breakpoint
ALTER TABLE "students" ADD COLUMN "removed" integer;--> statement-breakpoint
CREATE INDEX "candidates_rejected" ON "candidates" USING btree ("drop_reason") WHERE "candidates"."fork_id" is null;--> statement-breakpoint
CREATE INDEX "forks_newest" ON "forks" USING btree ("status","created_at","id","method","split","horizon","drop_reason");--> statement-breakpoint
UPDATE "students" SET "fork_count" = json_array_length("fork_ids"::json), "task_count" = json_array_length("task_ids"::json);
