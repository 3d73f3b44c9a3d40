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
