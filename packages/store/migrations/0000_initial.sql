CREATE TABLE "forks" (
	"id" text PRIMARY KEY NOT NULL,
	"task_id" text NOT NULL,
	"split" text NOT NULL,
	"imported" boolean NOT NULL,
	"method" text NOT NULL,
	"source" text NOT NULL,
	"query" text NOT NULL,
	"prefix" text NOT NULL,
	"prefix_steps" integer NOT NULL,
	"options" text NOT NULL,
	"label" smallint NOT NULL,
	"evidence" text,
	"generator" text,
	"status" text NOT NULL,
	"drop_reason" text,
	"drop_detail" text,
	"votes" text NOT NULL,
	"horizon" text,
	"round" integer,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "checkpoints" (
	"thread" text NOT NULL,
	"namespace" text NOT NULL,
	"checkpoint" text NOT NULL,
	"entry" text NOT NULL,
	"value" text NOT NULL,
	CONSTRAINT "checkpoints_thread_namespace_checkpoint_entry_pk" PRIMARY KEY("thread","namespace","checkpoint","entry")
);
--> statement-breakpoint
CREATE TABLE "rounds" (
	"number" integer PRIMARY KEY NOT NULL,
	"stage" text,
	"error" text,
	"student_id" text,
	"scores" text,
	"benchmark_size" integer,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"finished_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "students" (
	"id" text PRIMARY KEY NOT NULL,
	"base" text NOT NULL,
	"adapter" text NOT NULL,
	"fork_ids" text NOT NULL,
	"task_ids" text NOT NULL,
	"round" integer,
	"promoted_at" timestamp with time zone,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tasks" (
	"id" text PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"domain" text NOT NULL,
	"instruction" text NOT NULL,
	"fingerprint" text NOT NULL,
	"split" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "step_pages" (
	"trajectory_id" text NOT NULL,
	"first_step" integer NOT NULL,
	"steps" text NOT NULL,
	CONSTRAINT "step_pages_trajectory_id_first_step_pk" PRIMARY KEY("trajectory_id","first_step")
);
--> statement-breakpoint
CREATE TABLE "trajectories" (
	"id" text PRIMARY KEY NOT NULL,
	"task_id" text NOT NULL,
	"source" text NOT NULL,
	"model" text,
	"settings" text,
	"status" text NOT NULL,
	"outcome" text NOT NULL,
	"step_count" integer NOT NULL,
	"path" text,
	"round" integer,
	"advised_by" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "forks" ADD CONSTRAINT "forks_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "step_pages" ADD CONSTRAINT "step_pages_trajectory_id_trajectories_id_fk" FOREIGN KEY ("trajectory_id") REFERENCES "public"."trajectories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "trajectories" ADD CONSTRAINT "trajectories_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "forks_task" ON "forks" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "forks_funnel" ON "forks" USING btree ("status","drop_reason","imported");--> statement-breakpoint
CREATE INDEX "forks_newest" ON "forks" USING btree ("status","created_at","id");--> statement-breakpoint
CREATE INDEX "tasks_fingerprint" ON "tasks" USING btree ("fingerprint");--> statement-breakpoint
CREATE INDEX "tasks_name" ON "tasks" USING hash ("name");--> statement-breakpoint
CREATE INDEX "trajectories_task" ON "trajectories" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "trajectories_status" ON "trajectories" USING btree ("status");