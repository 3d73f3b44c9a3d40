export { ensurePython, findPython } from "./environment.ts";
export { DEFAULT_LOCAL_MODEL, type LocalModelOptions, localModel } from "./local-model.ts";
export { stopIdleModels } from "./worker.ts";
