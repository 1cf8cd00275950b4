// The graph's long jobs, such as exports: waiting for them, and showing their progress.
import { computed } from "@preact/signals";
import { type Arguments, type Command, call, connection, latest, online, until } from "../editor";
import type { Job, Services } from "../generated";
import { Button } from "./controls";
import { download } from "./dom";
import { refuseHere, toast } from "./toast";
import { fileName } from "./words";

const jobs = computed(() => [
  ...(latest.jobs?.jobs ?? []),
  ...[latest.deform?.export ?? []].flat(),
]);
const isOfMesh = (id: string) => id === latest.deform?.export?.id;
const cancel = (job: string) =>
  call(isOfMesh(job) ? "mesh_deformer/cancel" : "keyframe_recorder/cancel", { job });

/**
 * Waits for the end of the job that a command's reply names, or else of the mesh's export. Aborting
 * `unwanted` cancels the job.
 */
export async function ended(reply: string, unwanted?: AbortSignal): Promise<Job> {
  const id = / as job (\S+)$/.exec(reply)?.[1] ?? latest.deform?.export?.id;
  const found = () => jobs.value.find((job) => job.id === id && job.state !== "running");
  return until(found, unwanted).catch((error) => {
    if (unwanted?.aborted) connection.ask("keyframe_recorder/cancel", { job: id });
    throw error;
  });
}

export async function downloadResult(reply: string): Promise<void> {
  const job = await ended(reply).catch(() => undefined);
  if (job?.state !== "done") return;
  download(connection.route("/export", { job: job.id }), fileName(job.output));
}

/** Calls a service that starts an export, and downloads the file when it is ready. */
export async function exportBy<S extends keyof Services>(service: S, given: Services[S]) {
  const refuse = refuseHere();
  const { result = "", error } = await connection.ask(service, given);
  if (error === undefined) await downloadResult(result);
  else refuse(error);
}

export const exportWith = <C extends Command>(command: C, given: Arguments<C>) =>
  exportBy(`keyframe_recorder/${command}`, given);

/** Shows a message whenever a job ends, whoever started it. */
export function announceJobs(): void {
  let known: Set<string> | undefined;
  jobs.subscribe((all) => {
    const over = all.filter(({ state }) => state !== "running");
    const news = over.findLast(({ id, title }) => !known?.has(id) && !title.startsWith("Sampling"));
    if (news?.message && known)
      toast(news.message.replace(news.output, () => fileName(news.output)));
    if (latest.jobs) known = new Set(over.map(({ id }) => id));
  });
}

export const RunningJobs = () => (
  <>
    {jobs.value
      .filter(({ state }) => online.value && state === "running")
      .map(({ id, title, share }) => (
        <div key={id} class="panel">
          <span>{title}</span>
          {share ? <progress key="known" value={share} /> : <progress />}
          <Button icon="close" label={`Cancel: ${title}`} act={() => cancel(id)} />
        </div>
      ))}
  </>
);
