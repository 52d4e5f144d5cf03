import "@fontsource-variable/inter/wght.css";
import "./styles/base.css";
import "./styles/controls.css";
import "./styles/shell.css";
import "./styles/content.css";
import "./styles/verdicts.css";
import "./styles/measures.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, RouterProvider } from "react-router";
import { queryClient } from "./api/client";
import { routes } from "./routes";
import { SignedIn } from "./shell/SignIn";

const router = createBrowserRouter(routes);

// The second click of a double click would press a button again, or the one that has just taken its place.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !(event.target instanceof Element && event.target.closest("button"))) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

// On Back from another site, a browser shows the page as it was left, with whatever has been erased since.
addEventListener("pagehide", ({ persisted }) => {
  document.body.hidden = persisted;
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <SignedIn goTo={(path) => router.navigate(path, { replace: true })}>
        <RouterProvider router={router} />
      </SignedIn>
    </QueryClientProvider>
  </StrictMode>,
);
