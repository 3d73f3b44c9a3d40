import { router } from "./trpc.ts";

export const evaluationsRouter = router({});
