"""Running a clip command on one file, or on each of a folder's."""

import sys
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from hand_puppet_nodes.cli.clip_options import Format
from hand_puppet_nodes.cli.cores import on_every_core
from hand_puppet_nodes.cli.options import print_report
from hand_puppet_nodes.errors import PuppetError, listing, printable
from hand_puppet_nodes.files import CLIP_SUFFIXES, EXPORT_SUFFIXES, make_folder

Report = dict[str, object]

_MOST_FILES = 100_000


def run_on(
    source: Path,
    output: Path,
    to: Format | None,
    work: Callable[[Path, Path], Report],
    as_json: bool,
    *inputs: Path | str | None,
) -> None:
    """Runs `work` on a clip, or on each clip of a folder, where one failure stops no others."""
    from hand_puppet_nodes.geometry.compiled import explaining_delay
    from hand_puppet_nodes.project.outputs import check_export

    if not source.is_dir():
        if to and output.suffix.lower() != f".{to}":
            raise PuppetError(f"{output}: --to is for a folder; a file's name gives its format")
        check_export(output, EXPORT_SUFFIXES, source, *inputs)
        with explaining_delay():
            print_report({"output": str(output)} | work(source, output), as_json)
        return
    pairs, done, failed = _pairs(source, output, f".{to or Format.glb}"), [], {}

    def attempt(pair: tuple[Path, Path]) -> Report | str:
        one, written = pair
        try:
            make_folder(written.parent)
            check_export(written, EXPORT_SUFFIXES, one, *inputs)
            return {"input": str(one), "output": str(written)} | work(one, written)
        except PuppetError as error:
            return str(error)

    with closing(on_every_core(attempt, pairs)) as outcomes:
        for number, (one, _) in enumerate(pairs, 1):
            print(printable(f"[{number}/{len(pairs)}] {one}"), file=sys.stderr, flush=True)
            if isinstance(outcome := next(outcomes), str):
                failed[str(one)] = outcome
                print(f"handpuppet: {outcome}", file=sys.stderr)
            else:
                done.append(outcome)
    reports = {str(report.pop("input")): report for report in done}
    print_report({"written": len(done), "clips": reports, "failed": failed or None}, as_json)
    if failed:
        raise PuppetError(f"{len(failed)} of {len(pairs)} clips failed; the others are in {output}")


def _pairs(source: Path, output: Path, suffix: str) -> list[tuple[Path, Path]]:
    if output.is_file() or (output.suffix.lower() in EXPORT_SUFFIXES and not output.is_dir()):
        raise PuppetError(
            f"{output}: a folder's clips go to a folder; choose their format with --to"
        )
    if source.resolve().is_relative_to(output.resolve()):
        raise PuppetError(f"{output}: holds the clips themselves; choose another folder")
    clips = clips_in(source, output)
    stems = Counter(str(clip.with_suffix("")).casefold() for clip in clips)

    def written(clip: Path) -> Path:
        """A clip's output path. Clips that differ only in format keep that in their names."""
        stem = str(clip.with_suffix(""))
        return output / f"{clip if stems[stem.casefold()] > 1 else stem}{suffix}"

    return [(source / clip, written(clip)) for clip in clips]


def clips_in(source: Path, output: Path | None = None) -> list[Path]:
    """A folder's clips as sorted relative paths, except any that are hidden or in `output`."""
    clips = []
    for path in source.rglob("*"):
        hidden = any(part.startswith(".") for part in path.relative_to(source).parts)
        earlier = output and path.resolve().is_relative_to(output.resolve())
        if path.suffix.lower() in CLIP_SUFFIXES and path.is_file() and not (hidden or earlier):
            clips.append(path.relative_to(source))
        if len(clips) > _MOST_FILES:
            raise PuppetError(f"{source}: holds over {_MOST_FILES:,} clips; do a part at a time")
    if not clips:
        raise PuppetError(f"{source}: holds no clips ({listing(CLIP_SUFFIXES)})")
    return sorted(clips)


def check_extra(
    path: Path | None, suffixes: tuple[str, ...], source: Path, *inputs: Path | str | None
) -> None:
    """Checks the path of an extra output, such as a picture, which only a single clip can have."""
    from hand_puppet_nodes.project.outputs import check_export

    if path and source.is_dir():
        raise PuppetError(f"{path}: can hold only one clip's result; leave it out for a folder")
    if path:
        check_export(path, suffixes, source, *inputs)
