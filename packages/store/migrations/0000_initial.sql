CREATE TABLE "consultations" (
	"trajectory_id" text NOT NULL,
	"number" integer NOT NULL,
	"step" integer NOT NULL,
	"student_id" text NOT NULL,
	"options" text NOT NULL,
	"verdict" text NOT NULL,
	CONSTRAINT "consultations_trajectory_id_number_pk" PRIMARY KEY("trajectory_id","number")
);
--> statement-breakpoint
CREATE TABLE "dev_odds" (
	"model_key" text NOT NULL,
	"fork_id" text NOT NULL,
	"log_odds" double precision NOT NULL,
	CONSTRAINT "dev_odds_model_key_fork_id_pk" PRIMARY KEY("model_key","fork_id")
);
--> statement-breakpoint
CREATE TABLE "studies" (
	"id" text PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"result" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "uplift_attempts" (
	"id" text PRIMARY KEY NOT NULL,
	"task_id" text NOT NULL,
	"advice" text NOT NULL,
	"outcome" text NOT NULL,
	"transcript" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "branch_groups" (
	"id" text PRIMARY KEY NOT NULL,
	"task_id" text NOT NULL,
	"parent_id" text NOT NULL,
	"step" integer NOT NULL,
	"branches" text NOT NULL,
	"state" text DEFAULT 'planned' NOT NULL,
	"round" integer
);
--> statement-breakpoint
CREATE TABLE "loop_state" (
	"id" integer PRIMARY KEY NOT NULL,
	"state" text NOT NULL,
	"wish" text NOT NULL,
	"progress" text,
	"error" text,
	"progress_at" timestamp with time zone NOT NULL,
	"seen_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "reviews" (
	"ticket" uuid PRIMARY KEY DEFAULT gen_random_uuid() NOT NULL,
	"reviewer" text NOT NULL,
	"fork_id" text NOT NULL,
	"pile" text NOT NULL,
	"reversed" boolean NOT NULL,
	"first" text,
	"second" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "reviews_once" UNIQUE("reviewer","fork_id")
);
--> statement-breakpoint
CREATE TABLE "round_figures" (
	"round" integer PRIMARY KEY NOT NULL,
	"fixed_ids" text,
	"fixed" text,
	"fresh" text,
	"loss" text
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"name" text PRIMARY KEY NOT NULL,
	"role" text NOT NULL,
	"digest" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "tokens_digest_unique" UNIQUE("digest")
);
--> statement-breakpoint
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
CREATE TABLE "archive_months" (
	"handle" text NOT NULL,
	"month" text NOT NULL,
	"count" integer NOT NULL,
	"posts" text NOT NULL,
	CONSTRAINT "archive_months_handle_month_pk" PRIMARY KEY("handle","month")
);
--> statement-breakpoint
CREATE TABLE "forecast_guesses" (
	"set_id" text NOT NULL,
	"labeller" text NOT NULL,
	"item" integer NOT NULL,
	"probabilities" text NOT NULL,
	CONSTRAINT "forecast_guesses_set_id_labeller_item_pk" PRIMARY KEY("set_id","labeller","item")
);
--> statement-breakpoint
CREATE TABLE "forecast_runs" (
	"id" text PRIMARY KEY NOT NULL,
	"set_id" text NOT NULL,
	"model_key" text NOT NULL,
	"report" text NOT NULL,
	"finished_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "forecast_sets" (
	"id" text PRIMARY KEY NOT NULL,
	"person" text NOT NULL,
	"people" text[] NOT NULL,
	"cutoff" text NOT NULL,
	"items" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "forecast_work" (
	"key" text PRIMARY KEY NOT NULL,
	"people" text[] NOT NULL,
	"result" text NOT NULL
);
--> statement-breakpoint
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
	"horizon_by" text,
	"published" text,
	"round" integer,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "mined_tasks" (
	"task_id" text PRIMARY KEY NOT NULL,
	"stamp" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "releases" (
	"name" text PRIMARY KEY NOT NULL,
	"header" text NOT NULL,
	"fork_ids" text NOT NULL,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "replays" (
	"id" text PRIMARY KEY NOT NULL,
	"fork_id" text NOT NULL,
	"pair" integer NOT NULL,
	"side" smallint NOT NULL,
	"settings" text NOT NULL,
	"status" text NOT NULL,
	"outcome" text NOT NULL,
	"steps" integer NOT NULL,
	"continuation" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "verifications" (
	"fork_id" text PRIMARY KEY NOT NULL,
	"verdict" text NOT NULL,
	"result" text NOT NULL,
	"mode" text,
	"model" text NOT NULL,
	"settings" text NOT NULL,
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
	"promoted" boolean DEFAULT false NOT NULL,
	"training_forks" integer,
	"scores" text,
	"benchmark_size" integer,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"finished_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "holds" (
	"holder" text PRIMARY KEY NOT NULL,
	"usd" double precision NOT NULL,
	"unpriced_tokens" bigint NOT NULL,
	"renewed_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "replies" (
	"key" text PRIMARY KEY NOT NULL,
	"result" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "spend" (
	"role" text NOT NULL,
	"model" text NOT NULL,
	"round" integer NOT NULL,
	"calls" bigint NOT NULL,
	"input" bigint NOT NULL,
	"cached_input" bigint NOT NULL,
	"output" bigint NOT NULL,
	"reasoning" bigint NOT NULL,
	"usd" double precision NOT NULL,
	"unpriced_tokens" bigint NOT NULL,
	CONSTRAINT "spend_role_model_round_pk" PRIMARY KEY("role","model","round")
);
--> statement-breakpoint
CREATE TABLE "stalls" (
	"candidate_id" text PRIMARY KEY NOT NULL,
	"tries" integer DEFAULT 1 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "promotions" (
	"id" serial PRIMARY KEY NOT NULL,
	"student_id" text NOT NULL,
	"kind" text NOT NULL,
	"baseline" text,
	"figures" text,
	"reason" text NOT NULL,
	"round" integer,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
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
	"query" text,
	"status" text NOT NULL,
	"outcome" text NOT NULL,
	"step_count" integer NOT NULL,
	"parent_id" text,
	"branch_step" integer,
	"stop" text,
	"path" text,
	"attempt" text,
	"outcome_by_user" boolean DEFAULT false NOT NULL,
	"round" integer,
	"advised_by" text,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "adapters" (
	"student_id" text PRIMARY KEY NOT NULL,
	"listing" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "blobs" (
	"digest" text PRIMARY KEY NOT NULL,
	"content" "bytea" NOT NULL
);
--> statement-breakpoint
CREATE TABLE "workers" (
	"id" text PRIMARY KEY NOT NULL,
	"host" text NOT NULL,
	"pid" integer NOT NULL,
	"roles" text NOT NULL,
	"concurrency" integer NOT NULL,
	"active" integer NOT NULL,
	"done" integer NOT NULL,
	"draining" boolean NOT NULL,
	"started_at" timestamp with time zone DEFAULT now() NOT NULL,
	"seen_at" timestamp with time zone NOT NULL,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
ALTER TABLE "dev_odds" ADD CONSTRAINT "dev_odds_fork_id_forks_id_fk" FOREIGN KEY ("fork_id") REFERENCES "public"."forks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "branch_groups" ADD CONSTRAINT "branch_groups_parent_id_trajectories_id_fk" FOREIGN KEY ("parent_id") REFERENCES "public"."trajectories"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reviews" ADD CONSTRAINT "reviews_fork_id_forks_id_fk" FOREIGN KEY ("fork_id") REFERENCES "public"."forks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "round_figures" ADD CONSTRAINT "round_figures_round_rounds_number_fk" FOREIGN KEY ("round") REFERENCES "public"."rounds"("number") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "eval_run_names" ADD CONSTRAINT "eval_run_names_run_id_eval_runs_id_fk" FOREIGN KEY ("run_id") REFERENCES "public"."eval_runs"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "forecast_guesses" ADD CONSTRAINT "forecast_guesses_set_id_forecast_sets_id_fk" FOREIGN KEY ("set_id") REFERENCES "public"."forecast_sets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "forecast_runs" ADD CONSTRAINT "forecast_runs_set_id_forecast_sets_id_fk" FOREIGN KEY ("set_id") REFERENCES "public"."forecast_sets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "candidates" ADD CONSTRAINT "candidates_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "forks" ADD CONSTRAINT "forks_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "mined_tasks" ADD CONSTRAINT "mined_tasks_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "replays" ADD CONSTRAINT "replays_fork_id_forks_id_fk" FOREIGN KEY ("fork_id") REFERENCES "public"."forks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "verifications" ADD CONSTRAINT "verifications_fork_id_forks_id_fk" FOREIGN KEY ("fork_id") REFERENCES "public"."forks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "promotions" ADD CONSTRAINT "promotions_student_id_students_id_fk" FOREIGN KEY ("student_id") REFERENCES "public"."students"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "step_pages" ADD CONSTRAINT "step_pages_trajectory_id_trajectories_id_fk" FOREIGN KEY ("trajectory_id") REFERENCES "public"."trajectories"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "trajectories" ADD CONSTRAINT "trajectories_task_id_tasks_id_fk" FOREIGN KEY ("task_id") REFERENCES "public"."tasks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "candidates_task" ON "candidates" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "forks_task" ON "forks" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "forks_funnel" ON "forks" USING btree ("status","drop_reason","imported");--> statement-breakpoint
CREATE INDEX "forks_newest" ON "forks" USING btree ("status","created_at","id");--> statement-breakpoint
CREATE INDEX "forks_words" ON "forks" USING gin (to_tsvector('simple', regexp_replace(left("options", 20000), '[\\][nrt]|[[:punct:]]', ' ', 'g')));--> statement-breakpoint
CREATE INDEX "replays_fork" ON "replays" USING btree ("fork_id");--> statement-breakpoint
CREATE INDEX "tasks_fingerprint" ON "tasks" USING btree ("fingerprint");--> statement-breakpoint
CREATE INDEX "tasks_name" ON "tasks" USING hash ("name");--> statement-breakpoint
CREATE INDEX "trajectories_task" ON "trajectories" USING btree ("task_id");--> statement-breakpoint
CREATE INDEX "trajectories_status" ON "trajectories" USING btree ("status");