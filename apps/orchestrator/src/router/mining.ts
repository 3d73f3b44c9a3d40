import { router } from "./trpc.ts";

export const miningRouter = router({});
