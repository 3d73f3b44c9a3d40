import { ForkStatus } from "@tasteloop/core";
import { listForks } from "@tasteloop/store/fork-list";
import { loadForks } from "@tasteloop/store/forks";
import { TRPCError } from "@trpc/server";
import { z } from "zod";
import { router, viewer } from "./trpc.ts";

const ListInput = z.object({
  status: ForkStatus,
  offset: z.int().min(0).default(0),
  limit: z.int().min(1).max(100).default(20),
});

export const forksRouter = router({
  list: viewer.input(ListInput).query(({ ctx, input }) => listForks(ctx.store.db, input)),
  get: viewer.input(z.object({ id: z.string() })).query(async ({ ctx, input }) => {
    const [fork] = await loadForks(ctx.store.db, { ids: [input.id] });
    if (!fork) throw new TRPCError({ code: "NOT_FOUND", message: "There is no such fork in this project." });
    return fork;
  }),
});
