export { inParallel } from "@tasteloop/core";
