import { router } from "./trpc.ts";

export const trajectoriesRouter = router({});
