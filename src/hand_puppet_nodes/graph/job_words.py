"""What a service answers when it has started a job. The job's id is always the last word."""

from hand_puppet_nodes.jobs.job import Job


def started(job: Job) -> str:
    return f"{job.title} as job {job.id}"


def exporting(job: Job) -> str:
    return f"Exporting to {job.output} as job {job.id}"
