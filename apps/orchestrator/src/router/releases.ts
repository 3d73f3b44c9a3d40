import { router } from "./trpc.ts";

export const releasesRouter = router({});
