import { countAll } from "@tasteloop/store/counts";
import { router, viewer } from "./trpc.ts";

export const projectRouter = router({
  status: viewer.query(({ ctx }) => countAll(ctx.store.db)),
});
