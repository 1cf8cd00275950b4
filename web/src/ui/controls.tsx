// The buttons, fields and panels that the Preact views are made of.
import { useSignal } from "@preact/signals";
import { type ComponentChildren, type JSX, render } from "preact";
import { useRef } from "preact/hooks";
import { el, type Icon, iconStyle } from "./dom";
import type { Option } from "./menu";
import { parsedNumber, rounded } from "./words";

interface Parent {
  children?: ComponentChildren;
}
interface Field<T> {
  label: string;
  value: T;
  /** Applies a new value. The field shows that value until the returned promise has settled. */
  set(value: T): unknown;
  title?: string;
  disabled?: boolean;
  /** Hides the label from all but a screen reader. */
  bare?: boolean;
}

/** Renders a view into an element that takes no part in the layout, for a mode's panels. */
export function mount(view: JSX.Element): HTMLElement {
  const holder = el("div", "view");
  render(view, holder);
  return holder;
}

interface ButtonProps extends Parent {
  act(): unknown;
  /** A button with only an icon needs a `label`, for its tooltip and for a screen reader. */
  icon?: Icon;
  label?: string;
  title?: string;
  on?: boolean;
  disabled?: boolean;
  class?: string;
  style?: string;
}

/** A button that ignores presses until `act` has settled, unless its class is `repeats`. */
export function Button({ act, icon, label, title, on, children, ...rest }: ButtonProps) {
  const busy = useSignal(false);
  const press = async () => {
    if (busy.value) return;
    busy.value = !rest.class?.includes("repeats");
    try {
      await act();
    } finally {
      busy.value = false;
    }
  };
  return (
    <button
      type="button"
      {...rest}
      class={`${icon ? (children ? "with-icon" : "icon") : ""} ${rest.class ?? ""}`}
      style={icon ? iconStyle(icon) : rest.style}
      title={title ?? label}
      aria-label={label}
      aria-pressed={on}
      aria-busy={busy.value}
      onClick={press}
    >
      {children}
    </button>
  );
}

/** A button that flips the boolean `of[name]`, for a setting that only this tab has. */
export function Toggle<K extends string>(
  props: Parent & { of: Record<K, boolean>; name: K; title?: string },
) {
  const { of, name, ...rest } = props;
  const on = useSignal(of[name]);
  return <Button {...rest} on={on.value} act={() => (on.value = of[name] = !of[name])} />;
}

export const Panel = (
  props: Parent & { title?: string; aside?: ComponentChildren; id?: string },
) => (
  <section class="panel" id={props.id}>
    {props.title && (
      <h2>
        {props.title}
        {props.aside}
      </h2>
    )}
    {props.children}
  </section>
);

export const Buttons = ({ children }: Parent) => <div class="even">{children}</div>;
export const Hint = ({ children }: Parent) => <small class="hint">{children}</small>;
export const Note = ({ children }: Parent) => <p class="note">{children}</p>;

export function Row({
  label,
  bare,
  title,
  children,
}: Parent & Pick<Field<0>, "label" | "bare" | "title">) {
  if (bare) return <>{children}</>;
  return (
    <div class="row" title={title}>
      <span>{label}</span>
      {children}
    </div>
  );
}

/** A field's value: what the user entered until the graph answers, and then the graph's. */
export function useDraft<T>({ value, set }: Pick<Field<T>, "value" | "set">) {
  const draft = useSignal<[T] | undefined>(undefined);
  const commit = async (chosen: T) => {
    const own: [T] = [chosen];
    draft.value = own;
    await set(chosen);
    if (draft.value === own) draft.value = undefined;
  };
  return { draft, commit, shown: draft.value ? draft.value[0] : value };
}

/** A drop-down list. A value that is not among the options, as a script may set, is added. */
export function Choice<T>(props: Field<T> & { options: Option<T>[] }) {
  const { shown, commit } = useDraft(props);
  const known = props.options.some(([one]) => one === shown);
  const options: Option<T>[] = known ? props.options : [...props.options, [shown, String(shown)]];
  return (
    <Row {...props}>
      <select
        aria-label={props.label}
        title={props.title}
        disabled={props.disabled}
        value={String(shown)}
        onChange={({ currentTarget }) => commit(options[currentTarget.selectedIndex][0])}
      >
        {options.map(([value, text, disabled]) => (
          <option key={value} value={String(value)} disabled={disabled}>
            {text}
          </option>
        ))}
      </select>
    </Row>
  );
}

/** A row of buttons, of which one is chosen. Each option is a value, a label and a tooltip. */
export function Segments<const T>(
  props: Field<T> & { options: [T, ComponentChildren, string?][] },
) {
  return (
    <Row {...props}>
      <fieldset class="segments" aria-label={props.label} disabled={props.disabled}>
        {props.options.map(([value, text, title]) => (
          <Button key={value} on={value === props.value} title={title} act={() => props.set(value)}>
            {text}
          </Button>
        ))}
      </fieldset>
    </Row>
  );
}

/** A text field. Enter or leaving it applies the text, and Escape discards it. */
export function TextField(props: Field<string> & { placeholder?: string; unit?: string }) {
  const { draft, shown, commit } = useDraft(props);
  const [editing, numeric] = [
    useRef<{ typed: boolean; was?: string } | undefined>(undefined),
    props.unit !== undefined,
  ];
  // Once the value has moved, as in playback, even typing its original text is a change.
  if (editing.current?.was !== props.value) delete editing.current?.was;
  const finish = (keep: boolean) => {
    if (!editing.current) return;
    const typed = draft.value?.[0] ?? "";
    const isChanged = keep && editing.current.typed && typed !== editing.current.was;
    editing.current = undefined;
    if (isChanged) commit(typed);
    else draft.value = undefined;
  };
  return (
    <Row {...props}>
      <label class={numeric ? "field numeric" : "field"} title={props.title}>
        <input
          type="text"
          inputMode={numeric ? "decimal" : "text"}
          maxLength={200}
          aria-label={props.label}
          placeholder={props.placeholder}
          disabled={props.disabled}
          value={shown}
          onFocus={({ currentTarget }) => {
            // A value that changes, such as the frame, must keep still to be typed over.
            editing.current = { typed: false, was: props.value };
            draft.value = [currentTarget.value];
            if (numeric) currentTarget.select();
          }}
          onInput={({ currentTarget }) => {
            editing.current = { ...editing.current, typed: true };
            draft.value = [currentTarget.value];
          }}
          onBlur={() => finish(true)}
          onKeyDown={({ key, currentTarget }) => {
            if (key !== "Escape" && key !== "Enter") return;
            finish(key === "Enter");
            if (!currentTarget.closest("dialog")) currentTarget.blur();
          }}
        />
        {props.unit}
      </label>
    </Row>
  );
}

/** A field for a number. With the unit `°`, it shows degrees but its value is in radians. */
export function NumberField(props: Field<number> & { unit?: string }) {
  const factor = props.unit === "°" ? 180 / Math.PI : 1;
  const set = (text: string) => {
    const value = parsedNumber(text);
    return value !== undefined && props.set(value / factor);
  };
  const value = String(rounded(factor * props.value, factor > 1 ? 1 : 2));
  return <TextField unit="" {...props} value={value} set={set} />;
}

/** A slider. `preview` gets each value during a drag, and `set` gets the last one. */
export function Slider(
  props: Field<number> & {
    range: [least: number, most: number, step: number];
    preview?(value: number): unknown;
    words?(value: number): string;
  },
) {
  const { draft, shown, commit } = useDraft(props);
  const [min, max, step] = props.range;
  const pressedAt = useRef<number | undefined>(undefined);
  return (
    <Row {...props}>
      <input
        type="range"
        {...{ min, max, step }}
        aria-label={props.label}
        aria-valuetext={props.words?.(shown)}
        value={shown}
        onInput={({ currentTarget: { valueAsNumber } }) => {
          draft.value = [valueAsNumber];
          props.preview?.(valueAsNumber);
        }}
        onChange={({ currentTarget }) => commit(currentTarget.valueAsNumber)}
        onPointerDown={({ currentTarget }) => (pressedAt.current = currentTarget.valueAsNumber)}
        onPointerUp={({ currentTarget }) => {
          // A drag that ends where it began fires no change, so nothing else would drop the draft.
          if (currentTarget.valueAsNumber === pressedAt.current) draft.value = undefined;
        }}
      />
      {props.words && <output>{props.words(shown)}</output>}
    </Row>
  );
}

export type Item = [text: string, act: () => unknown];

/** A button that opens a menu of actions. */
export function MenuButton({
  items,
  children,
  ...rest
}: Omit<ButtonProps, "act"> & { items: Item[] }) {
  const list = useRef<HTMLDivElement>(null);
  const show = () => {
    const menu = list.current as HTMLElement;
    const { left, top, bottom } = (menu.previousSibling as Element).getBoundingClientRect();
    menu.showPopover();
    const below = bottom + menu.offsetHeight + 12 < innerHeight;
    menu.style.left = `${Math.min(left, innerWidth - menu.offsetWidth - 8)}px`;
    menu.style.top = `${below ? bottom + 4 : Math.max(top - menu.offsetHeight - 4, 8)}px`;
    menu.querySelector("button")?.focus();
  };
  return (
    <>
      <Button
        {...rest}
        class={`opens ${rest.class ?? ""}`}
        disabled={rest.disabled || !items.length}
        act={show}
      >
        {children}
      </Button>
      <div ref={list} class="menu" role="menu" popover="auto" onKeyDown={stepThrough}>
        {items.map(([text, act], at) => (
          <button
            key={at}
            type="button"
            role="menuitem"
            onClick={() => {
              act();
              list.current?.hidePopover();
            }}
          >
            {text}
          </button>
        ))}
      </div>
    </>
  );
}

/** Moves the focus through a list's entries with the up and down arrows. */
export function stepThrough(event: KeyboardEvent): void {
  const entries = [
    ...(event.currentTarget as Element).querySelectorAll<HTMLElement>(".entry, [role=menuitem]"),
  ];
  const way = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const at = entries.indexOf(event.target as HTMLElement);
  if (!way || at < 0 || !entries[at].matches(":focus-visible, [role=menuitem]")) return;
  event.preventDefault();
  entries.at((at + way) % entries.length)?.focus();
}
