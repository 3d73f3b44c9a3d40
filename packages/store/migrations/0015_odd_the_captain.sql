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
ALTER TABLE "forecast_guesses" ADD CONSTRAINT "forecast_guesses_set_id_forecast_sets_id_fk" FOREIGN KEY ("set_id") REFERENCES "public"."forecast_sets"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "forecast_runs" ADD CONSTRAINT "forecast_runs_set_id_forecast_sets_id_fk" FOREIGN KEY ("set_id") REFERENCES "public"."forecast_sets"("id") ON DELETE cascade ON UPDATE no action;