import { router } from "./trpc.ts";

export const forksRouter = router({});
