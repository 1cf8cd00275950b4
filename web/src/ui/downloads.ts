import type { Connection } from "../connection";
import type { Job } from "../protocol";
import { el } from "./dom";
import { toast } from "./toast";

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
      const href = this.connection.route("/export", { job: job.id });
      Object.assign(el("a"), { href, download: job.output.split("/").at(-1) }).click();
    }
    this.ended = new Set(ended.map(({ id }) => id));
  }
}
