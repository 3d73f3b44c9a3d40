CREATE TABLE "answers" (
	"key" text NOT NULL,
	"fork_id" text NOT NULL,
	"order" smallint NOT NULL,
	"answer" text NOT NULL,
	CONSTRAINT "answers_key_fork_id_order_pk" PRIMARY KEY("key","fork_id","order")
);
--> statement-breakpoint
CREATE TABLE "eval_run_names" (
	"name" text PRIMARY KEY NOT NULL,
	"run_id" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "eval_runs" (
	"id" text PRIMARY KEY NOT NULL,
	"model" text NOT NULL,
	"question_set" text NOT NULL,
	"split" text NOT NULL,
	"complete" boolean NOT NULL,
	"run" text NOT NULL,
	"saved_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "releases" (
	"name" text PRIMARY KEY NOT NULL,
	"header" text NOT NULL,
	"fork_ids" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "eval_run_names" ADD CONSTRAINT "eval_run_names_run_id_eval_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."eval_runs"("id") ON DELETE no action ON UPDATE no action;