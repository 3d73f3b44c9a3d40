import { Annotation, END, Send, START, StateGraph } from "@langchain/langgraph";
import { messageOf } from "@tasteloop/core";
import { updateRound } from "@tasteloop/store/rounds";
import { StoreCheckpointer } from "./checkpointer.ts";
import type { Batch } from "./fan-out.ts";
import { type RoundJob, type RoundState, roundNodes } from "./nodes.ts";

/** Ids only. The data is in tables, and every stage skips what it has already done. */
const State = Annotation.Root({
  batches: Annotation<Batch[]>,
  batchesDone: Annotation<number>({ reducer: (sum, more) => sum + more, default: () => 0 }),
  studentId: Annotation<string | null>,
});

function fanOut({ batches }: RoundState): Send[] | "branch" {
  return batches.length > 0 ? batches.map((batch) => new Send("rollout", batch)) : "branch";
}

/** Runs the round, or what is left of it after a stop or a kill. */
export async function runRound(job: RoundJob): Promise<void> {
  const { nodes, stop } = roundNodes(job);
  const checkpointer = new StoreCheckpointer(job.db);
  const graph = new StateGraph(State)
    .addNode("plan", nodes.plan)
    .addNode("rollout", nodes.rollout)
    .addNode("branch", nodes.branch)
    .addNode("mine", nodes.mine)
    .addNode("judge", nodes.judge)
    .addNode("verify", nodes.verify)
    .addNode("train", nodes.train)
    .addNode("evaluate", nodes.evaluate)
    .addNode("promote", nodes.promote)
    .addEdge(START, "plan")
    .addConditionalEdges("plan", fanOut, ["rollout", "branch"])
    .addEdge("rollout", "branch")
    .addEdge("branch", "mine")
    .addEdge("mine", "judge")
    .addEdge("judge", "verify")
    .addEdge("verify", "train")
    .addEdge("train", "evaluate")
    .addEdge("evaluate", "promote")
    .addEdge("promote", END)
    .compile({ checkpointer });

  const thread = `round-${job.round}`;
  const config = { configurable: { thread_id: thread }, durability: "sync" as const };
  try {
    await graph.invoke((await checkpointer.get(config)) ? null : {}, config);
  } catch (thrown) {
    await stop();
    const error = thrown instanceof AggregateError ? thrown.errors[0] : thrown;
    await updateRound(job.db, job.round, { error: job.signal.aborted ? "Stopped by a signal." : messageOf(error) });
    throw error;
  }
  await updateRound(job.db, job.round, { stage: null, finishedAt: new Date() });
  await checkpointer.deleteThread(thread);
}
