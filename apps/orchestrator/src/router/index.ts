import { lazy } from "@trpc/server";
import { router } from "./trpc.ts";

/** The one API. Each part is loaded when it is first called, which keeps small commands quick. */
export const appRouter = router({
  project: lazy(() => import("./project.ts")),
  rounds: lazy(() => import("./rounds.ts")),
  rollouts: lazy(() => import("./rollouts.ts")),
  trajectories: lazy(() => import("./trajectories.ts")),
  mining: lazy(() => import("./mining.ts")),
  experiments: lazy(() => import("./experiments.ts")),
  forks: lazy(() => import("./forks.ts")),
  students: lazy(() => import("./students.ts")),
  advice: lazy(() => import("./advice.ts")),
  evaluations: lazy(() => import("./evaluations.ts")),
  releases: lazy(() => import("./releases.ts")),
  overview: lazy(() => import("./overview.ts")),
  runs: lazy(() => import("./runs.ts")),
  boards: lazy(() => import("./boards.ts")),
  reviews: lazy(() => import("./reviews.ts")),
  tokens: lazy(() => import("./tokens.ts")),
  forecast: lazy(() => import("./forecast.ts")),
  workers: lazy(() => import("./workers.ts")),
  backups: lazy(() => import("./backups.ts")),
});

export type AppRouter = typeof appRouter;
