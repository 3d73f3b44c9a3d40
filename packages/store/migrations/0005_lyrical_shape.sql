CREATE TABLE "candidates" (
	"id" text PRIMARY KEY NOT NULL,
	"task_id" text NOT NULL,
	"method" text NOT NULL,
	"trajectory_ids" text NOT NULL,
	"generator" text NOT NULL,
	"fork_id" text,
	"drop_reason" text,
	"drop_detail" text,
	"round" integer,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "forks" ADD COLUMN "horizon_by" text;--> statement-breakpoint
ALTER TABLE "forks" ADD COLUMN "published" text;--> statement-breakpoint
ALTER TABLE "candidates" ADD CONSTRAINT "candidates_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "candidates_task" ON "candidates" USING btree ("task_id");