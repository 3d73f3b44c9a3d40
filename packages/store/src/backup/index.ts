export { checkBackup, type Manifest } from "./format.ts";
export { restoreBackup } from "./restore.ts";
export { writeBackup } from "./write.ts";
