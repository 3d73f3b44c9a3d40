import { router } from "./trpc.ts";

export const roundsRouter = router({});
