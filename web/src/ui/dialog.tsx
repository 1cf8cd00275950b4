import { type Signal, useSignal } from "@preact/signals";
import { type ComponentChildren, render } from "preact";
import { connection } from "../editor";
import type { Services } from "../generated";
import { Button, Note } from "./controls";
import { el } from "./dom";
import { refusal } from "./words";

/** A modal dialog. It is in the page only while it is open, and `closed` tells when that ends. */
export function ask(
  title: string,
  Body: (props: { close(): void; closed: AbortSignal }) => ComponentChildren,
  className = "",
): void {
  const [dialog, over] = [el("dialog", `panel ${className}`), new AbortController()];
  const close = () => dialog.close();
  dialog.ariaLabel = title;
  dialog.onclose = () => {
    over.abort();
    render(null, dialog);
    dialog.remove();
  };
  const heading = (
    <h2>
      {title}
      <Button icon="close" label="Close" act={close} />
    </h2>
  );
  render(
    <>
      {heading}
      <Body close={close} closed={over.signal} />
    </>,
    document.body.appendChild(dialog),
  );
  dialog.showModal();
  dialog.querySelector<HTMLElement>(".primary")?.focus();
}

/** A dialog's values: `field(name)` gives a control's `value` and `set`. */
export function useForm<T extends object>(first: T) {
  const values: Signal<T> = useSignal(first);
  const field = <K extends keyof T>(name: K) => ({
    value: values.value[name],
    set: (value: T[K]) => (values.value = { ...values.value, [name]: value }),
  });
  return [values.value, field] as const;
}

/** The dialog's own button. It stays open to say why not. */
export function Submit<S extends keyof Services>(props: {
  service: S;
  given: Services[S];
  done(result: string): unknown;
  children: ComponentChildren;
}) {
  const problem = useSignal("");
  const submit = async () => {
    const { result = "", error } = await connection.ask(props.service, props.given);
    if (error === undefined) props.done(result);
    else problem.value = refusal(error);
  };
  return (
    <>
      <Note>{problem.value || undefined}</Note>
      <Button class="primary" act={submit}>
        {props.children}
      </Button>
    </>
  );
}
