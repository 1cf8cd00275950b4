import { button, el, row } from "../ui/dom";
import { chooseFiles, learnClip, styleFiles } from "../ui/files";

/** Learning a style from a file, and choosing among its clips. */
export function styleClip() {
  const clips = Object.assign(el("select"), { ariaLabel: "Style's clip" });
  clips.onchange = () => {
    learnClip(clips.value);
    clips.blur();
  };
  const which = row("Clip", clips);
  const offer = () => {
    which.hidden = !(styleFiles.peek().length && clips.length > 1);
  };
  styleFiles.subscribe(offer);
  const open = button(
    "From a clip…",
    () => chooseFiles("style"),
    "Copy the style of a walk or a run",
  );
  const show = (stride?: { name: string; clips: string[] }) => {
    clips.replaceChildren(...(stride?.clips ?? []).map((name) => new Option(name, name)));
    clips.value = stride?.name ?? "";
    offer();
  };
  return { rows: [row("Learn", open), which], show };
}
