CREATE TABLE "stalls" (
	"candidate_id" text PRIMARY KEY NOT NULL,
	"tries" integer DEFAULT 1 NOT NULL
);
--> statement-breakpoint
ALTER TABLE "trajectories" ADD COLUMN "query" text;