import { router } from "./trpc.ts";

export const rolloutsRouter = router({});
