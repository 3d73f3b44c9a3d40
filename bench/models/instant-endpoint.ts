import { startEndpoint } from "../../test/support/endpoint.ts";

process.send?.((await startEndpoint(() => "ANSWER: A", { record: false })).url);
process.on("disconnect", () => process.exit());
