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
ALTER TABLE "reviews" ADD CONSTRAINT "reviews_fork_id_forks_id_fk" FOREIGN KEY ("fork_id") REFERENCES "public"."forks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "round_figures" ADD CONSTRAINT "round_figures_round_rounds_number_fk" FOREIGN KEY ("round") REFERENCES "public"."rounds"("number") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "forks_words" ON "forks" USING gin (to_tsvector('simple', regexp_replace(left("options", 20000), '[\\][nrt]|[[:punct:]]', ' ', 'g')));