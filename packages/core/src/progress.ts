/** One line of progress. A later line of the same stage with `done` set replaces the one before. */
export interface Progress {
  stage: string;
  message: string;
  done?: number;
  total?: number;
}

export type Report = (progress: Progress) => void;
