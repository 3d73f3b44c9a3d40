import { router } from "./trpc.ts";

export const studentsRouter = router({});
