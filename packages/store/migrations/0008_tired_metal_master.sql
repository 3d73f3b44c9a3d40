ALTER TABLE "trajectories" ADD COLUMN "attempt" text;--> statement-breakpoint
ALTER TABLE "trajectories" ADD COLUMN "outcome_by_user" boolean DEFAULT false NOT NULL;