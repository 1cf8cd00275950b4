import { openDialog } from "./dialog";
import { keymaps } from "./shortcuts";

/** Opens the list of the shortcuts that work in the present tool and view. */
export function showShortcuts(): void {
  const maps = keymaps.filter(({ when }) => when());
  const sections = maps.map(({ title, shortcuts }) => (
    <div key={title}>
      <h2>{title}</h2>
      {shortcuts.map(([keys, does]) => (
        <div key={does} class="row">
          <span>{does}</span>
          <span class="group">
            {keys.map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
          </span>
        </div>
      ))}
    </div>
  ));
  openDialog(
    "Shortcuts (on a Mac, use ⌘ for Ctrl)",
    () => <div class="columns">{sections}</div>,
    "help",
  );
}
