import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { http, quiet } from "@/api/client";
import { session } from "@/api/session";
import { stored } from "@/stored";
import { Form, Input } from "@/ui/forms";
import { Failure, Loading } from "@/ui/states";
import { Brand } from "./Brand";
import { WayBack } from "./WayBack";

/** The view that last asked for a sign-in. A link that is opened next, in any tab, leads there. */
const wantedView = stored("upheld.wanted.v1");

const bearer = (token: string) => ({ headers: { Authorization: `Bearer ${token}` } });
const tokenIn = (link: string) => new URLSearchParams(link.split("#")[1]).get("token");

async function spend(token: string) {
  const { data } = await http.POST("/session", bearer(token));
  session.set(data?.token ?? null);
}

async function tradeKey(key: string) {
  const { data } = await http.POST("/v1/sign-in-links", bearer(key));
  await spend(tokenIn(data?.path ?? "") ?? "");
  wantedView.set(null);
}

/** Shows its children to a browser with a session. A sign-in link in the address is spent first. */
export function SignedIn({ goTo, children }: { goTo: (path: string) => unknown; children: ReactNode }) {
  const token = session.useValue();
  const link = useMutation({
    ...quiet,
    mutationFn: spend,
    async onSuccess() {
      const wanted = location.pathname === "/" && wantedView.get();
      wantedView.set(null);
      await goTo(wanted || location.pathname + location.search);
    },
  });

  useEffect(() => {
    function follow() {
      const found = tokenIn(location.hash);
      if (!found) return;
      history.replaceState(null, "", location.pathname + location.search);
      link.mutate(found);
    }
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, [link.mutate]);

  if (link.isPending || tokenIn(location.hash)) return <Loading />;
  return token ? <div key={token}>{children}</div> : <SignIn linkError={link.error} />;
}

function SignIn({ linkError }: { linkError: unknown }) {
  const signIn = useMutation({ ...quiet, mutationFn: tradeKey });
  useEffect(() => {
    const view = location.pathname + location.search;
    if (view !== "/") wantedView.set(view);
  }, []);
  return (
    <main className="sign-in card card-body stack">
      <title>Sign in · Upheld</title>
      <Brand />
      <h1>Sign in</h1>
      <Failure error={signIn.isIdle && linkError} />
      <p>
        Open the link that <code>upheld sign-in</code> prints, or give a key.
      </p>
      <Form action={signIn} submit="Sign in" onSubmit={(values) => signIn.mutate(values.text("key").trim())}>
        <Input
          label="Key"
          name="key"
          type="password"
          required
          pattern="[ -~]+"
          hint="An admin, review or read key. It is traded for a session, and this browser does not keep it."
        />
      </Form>
      <details>
        <summary>No key that works?</summary>
        <WayBack />
      </details>
    </main>
  );
}
