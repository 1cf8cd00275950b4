import type { Connection } from "../connection";
import type { Job } from "../generated";
import { el } from "./dom";
import { toast } from "./toast";

/** The path is the studio's, which may run on Windows. */
export const fileName = (path: string): string => path.replace(/^.*[/\\]/s, "");

export const IN_PLACE = "Export it without the travel of a walk";
const BLOB_MS = 60_000; // for which the browser may take to read one

/** Has the browser save it, under this name. */
export function download(source: string | Blob, name: string): void {
  const href = source instanceof Blob ? URL.createObjectURL(source) : source;
  Object.assign(el("a"), { href, download: name }).click();
  if (source instanceof Blob) setTimeout(() => URL.revokeObjectURL(href), BLOB_MS);
}

/** Tells how each job ended, and fetches the exports that this tab asked for. */
export class Downloads {
  private ended?: Set<string>;
  private expected = 0;

  constructor(private readonly connection: Connection) {
    connection.on("jobs", ({ jobs }) => this.notice(jobs));
  }

  expect(): void {
    this.expected++;
  }

  private notice(jobs: Job[]): void {
    const ended = jobs.filter((job) => job.state !== "running");
    for (const job of ended.filter(({ id }) => this.ended && !this.ended.has(id))) {
      toast(job.message);
      if (!job.title.startsWith("Exporting") || !this.expected) continue;
      this.expected--;
      if (!job.output) continue;
      download(this.connection.route("/export", { job: job.id }), fileName(job.output));
    }
    this.ended = new Set(ended.map(({ id }) => id));
  }
}
