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
ALTER TABLE "dev_odds" ADD CONSTRAINT "dev_odds_fork_id_forks_id_fk" FOREIGN KEY ("fork_id") REFERENCES "public"."forks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "promotions" ADD CONSTRAINT "promotions_student_id_students_id_fk" FOREIGN KEY ("student_id") REFERENCES "public"."students"("id") ON DELETE no action ON UPDATE no action;