const PRINT_PEAK = "process.on('exit',()=>console.error('peak',process.resourceUsage().maxRSS))";

/** The variables that make a Node command print its peak memory as it exits. */
export const REPORT_PEAK = { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(PRINT_PEAK)}` };

/** In MB. Its threads and children print theirs too, but before it does. */
export function peakIn(stderr: string): number {
  return Number([...stderr.matchAll(/peak (\d+)/g)].at(-1)?.[1]) / 1000;
}
