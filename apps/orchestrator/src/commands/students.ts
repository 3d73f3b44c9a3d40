import type { Commands } from "./action.ts";

export function register(_commands: Commands): void {}
