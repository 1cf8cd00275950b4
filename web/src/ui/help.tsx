import { openDialog } from "./dialog";
import { keymaps } from "./shortcuts";

/** Opens the list of the shortcuts that work in the present tool and view. */
export function showShortcuts(): void {
  const maps = keymaps.filter(({ title, when }) => title && when());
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
    "Shortcuts. On a Mac, ⌘ does for Ctrl",
    () => <div class="columns">{sections}</div>,
    "help",
  );
}
