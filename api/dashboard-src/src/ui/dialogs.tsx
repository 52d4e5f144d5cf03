import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { Only } from "@/api/rights";
import { type Action, Form, type Values } from "./forms";
import { useHold } from "./states";

/** Open while it is mounted. What it was opened from stands still until then. */
export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useHold();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing gives the focus back, which removing would not.
    return () => element?.close();
  }, []);
  return (
    // React also reports here the closing of a dialog within this one.
    <dialog ref={dialog} aria-labelledby={id} onClose={({ currentTarget }) => currentTarget.open || onClose()}>
      <h2 id={id}>{title}</h2>
      <div className="stack">{children}</div>
      <button type="button" className="ghost close" aria-label="Close" onClick={() => dialog.current?.close()}>
        <X />
      </button>
    </dialog>
  );
}

interface OpenerProps {
  button: ReactNode;
  className?: string;
  title: string;
  onOpen?: () => void;
}

/** A button that opens a dialog. */
export function Opener({ children, ...opener }: OpenerProps & { children: (close: () => void) => ReactNode }) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <button
        type="button"
        className={opener.className}
        onClick={() => {
          opener.onOpen?.();
          setOpen(true);
        }}
      >
        {opener.button}
      </button>
      {open && (
        <Dialog title={opener.title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

interface AskProps<Input> extends OpenerProps {
  action: Action & { mutate: (input: Input, options: { onSuccess: () => void }) => void };
  submit: string;
  input: (values: Values) => NoInfer<Input>;
  /** Shows what the action would change, once the form has been edited. */
  preview?: (values: Values) => ReactNode;
  children: ReactNode;
}

/** A button that asks for a form, or only for consent, before it runs an action. Only an admin is shown it. */
export function Ask<Input>({ action, submit, input, preview, children, ...opener }: AskProps<Input>) {
  const [edited, setEdited] = useState<Values>();
  function begin() {
    action.reset();
    setEdited(undefined);
  }
  return (
    <Only right="admin">
      <Opener {...opener} onOpen={begin}>
        {(close) => (
          <Form
            action={action}
            submit={submit}
            onChange={preview && setEdited}
            onSubmit={(values) => {
              setEdited(values);
              action.mutate(input(values), { onSuccess: close });
            }}
          >
            {children}
            {edited && preview?.(edited)}
          </Form>
        )}
      </Opener>
    </Only>
  );
}
