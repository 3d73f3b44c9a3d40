export const MAX_RECORD_BYTES = 256 * 2 ** 20;
export const MAX_DEPTH = 200;

export const TOO_LARGE = `larger than the limit of ${MAX_RECORD_BYTES / 2 ** 20} MiB for one run or record`;
export const TOO_DEEP = `nested deeper than the limit of ${MAX_DEPTH} levels`;
