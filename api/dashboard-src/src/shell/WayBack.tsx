/** How a project with no admin key gets one. */
export function WayBack({ projectId = "PROJECT_ID" }: { projectId?: string }) {
  return (
    <p>
      Whoever runs the service can make a new admin key, with the operator's key:{" "}
      <code>upheld keys create admin --scope admin --project {projectId}</code>. <code>upheld projects list</code> gives
      the projects' ids.
    </p>
  );
}
