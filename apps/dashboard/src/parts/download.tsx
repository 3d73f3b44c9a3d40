import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Problem } from "./layout.tsx";

/** A plain link could not carry the token. */
export function Download({
  file,
  load,
  children,
}: {
  file: string;
  load(): Promise<string>;
  children: string;
}): ReactNode {
  const save = (text: string): void => {
    const href = URL.createObjectURL(new Blob([text]));
    Object.assign(document.createElement("a"), { href, download: file }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  const download = useMutation({ mutationFn: load, onSuccess: save, onSettled: () => {} });
  return (
    <>
      <button type="button" disabled={download.isPending} onClick={() => download.mutate()}>
        {children}
      </button>
      <Problem error={download.error} />
    </>
  );
}
