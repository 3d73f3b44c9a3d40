import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../api.ts";
import { Badge, Problem } from "../parts/layout.tsx";

export function Retire({ id }: { id: string }): ReactNode {
  const [asking, setAsking] = useState(false);
  const retire = useMutation(api.forks.retire.mutationOptions());
  if (retire.isSuccess) return <Badge tone="warn">retired</Badge>;
  if (!asking)
    return (
      <button type="button" onClick={() => setAsking(true)}>
        Retire this fork
      </button>
    );
  return (
    <form className="row" action={(form: FormData) => retire.mutate({ id, reason: String(form.get("reason")) })}>
      <input
        ref={(box) => box?.focus()}
        name="reason"
        aria-label="Why retire it"
        placeholder="Why? Frozen releases keep it."
        maxLength={1000}
        required
      />
      <button type="submit" className="danger">
        Retire
      </button>
      <button type="button" onClick={() => setAsking(false)}>
        Keep
      </button>
      <Problem error={retire.error} />
    </form>
  );
}
