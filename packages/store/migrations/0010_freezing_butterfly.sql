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
ALTER TABLE "trajectories" ADD COLUMN "parent_id" text;--> statement-breakpoint
ALTER TABLE "trajectories" ADD COLUMN "branch_step" integer;--> statement-breakpoint
ALTER TABLE "branch_groups" ADD CONSTRAINT "branch_groups_parent_id_trajectories_id_fk" FOREIGN KEY ("parent_id") REFERENCES "public"."trajectories"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "replays" ADD CONSTRAINT "replays_fork_id_forks_id_fk" FOREIGN KEY ("fork_id") REFERENCES "public"."forks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "verifications" ADD CONSTRAINT "verifications_fork_id_forks_id_fk" FOREIGN KEY ("fork_id") REFERENCES "public"."forks"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "replays_fork" ON "replays" USING btree ("fork_id");