import { messageOf } from "@tasteloop/core";
import { countRejections } from "@tasteloop/store/candidates";
import { costByRound, countAll, countUnscored } from "@tasteloop/store/counts";
import { loadBalance, spendByRole } from "@tasteloop/store/spend";
import { loadConfig } from "../config.ts";
import { recent } from "../pages/recent.ts";
import { router, viewer } from "./trpc.ts";

export const overviewRouter = router({
  counts: viewer.query(({ ctx }) =>
    recent(ctx, "counts", async () => {
      const [counts, rejections] = await Promise.all([countAll(ctx.store.db), countRejections(ctx.store.db)]);
      return { ...counts, rejections };
    }),
  ),
  unscored: viewer.query(({ ctx }) => recent(ctx, "unscored", () => countUnscored(ctx.store.db))),
  spend: viewer.query(async ({ ctx: { dir, store } }) => {
    const settings = loadConfig(dir).then(
      ({ budget }) => ({ budget, settingsError: null }),
      (error: unknown) => ({ budget: null, settingsError: messageOf(error) }),
    );
    const [byRole, { unanswered }] = await Promise.all([spendByRole(store.db), loadBalance(store.db)]);
    return { byRole, unanswered, ...(await settings) };
  }),
  roundCosts: viewer.query(({ ctx }) => costByRound(ctx.store.db)),
});
