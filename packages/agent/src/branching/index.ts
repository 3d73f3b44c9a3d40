export { type BranchGroup, nextGroup, prospectOf } from "./choose.ts";
export { type OptionTurns, optionTurns } from "./options.ts";
export { type Outline, outlineOf } from "./tree.ts";
