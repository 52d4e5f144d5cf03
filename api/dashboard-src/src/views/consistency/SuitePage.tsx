import { useNavigate, useParams } from "react-router";
import { api, quiet } from "@/api/client";
import { Only } from "@/api/rights";
import { Ask } from "@/ui/dialogs";
import { Page } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { RunForm } from "./RunForm";
import { Runs } from "./Runs";
import { ofSuite } from "./TestFields";
import { Tests } from "./Tests";

export function SuitePage() {
  const { name = "" } = useParams();
  const navigate = useNavigate();
  const stored = api.useQuery("get", "/v1/suites/{suite_name}", ofSuite(name));
  const remove = api.useMutation("delete", "/v1/suites/{suite_name}", {
    ...quiet,
    onSuccess: () => navigate("/consistency"),
  });
  const actions = stored.isSuccess && (
    <Ask button="Delete" title="Delete this suite?" submit="Delete it" action={remove} input={() => ofSuite(name)}>
      <p>Its tests and its schedule go. Its runs stay, as jobs.</p>
    </Ask>
  );
  return (
    <Page title={name} parent={{ to: "/consistency", title: "Consistency" }} actions={actions}>
      <Loaded query={stored}>
        {(stored) => (
          <>
            <div className="columns">
              <Only right="admin">
                <RunForm stored={stored} />
              </Only>
              <Tests {...stored} />
            </div>
            <Runs stored={stored} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
