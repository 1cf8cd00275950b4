import { type Signal, useSignal } from "@preact/signals";
import { type ComponentChildren, render } from "preact";
import { connection } from "../editor";
import type { Services } from "../generated";
import { Button, Note } from "./controls";
import { el } from "./dom";
import { refusal } from "./words";

/** Opens a modal dialog. Its body gets a `closed` signal, which aborts when the dialog closes. */
export function openDialog(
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

/** Holds a form's values. `field(name)` gives the `value` and `set` props for a control. */
export function useForm<T extends object>(first: T) {
  const values: Signal<T> = useSignal(first);
  const field = <K extends keyof T>(name: K) => ({
    value: values.value[name],
    set: (value: T[K]) => (values.value = { ...values.value, [name]: value }),
  });
  return [values.value, field] as const;
}

/** A dialog's main button, which calls a service. If that is refused, it shows the reason. */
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
