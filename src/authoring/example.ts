/** A tool file to start from. It loads, and runs, as it is. */
export function exampleFile(name: string): string {
  return `# Press Ctrl+Space to see what may go anywhere. Faults show in Problems when you save.
tools:
  ${name}:
    description: Get the latest release of a GitHub repository.
    # An input is required, unless it has a default or "optional: true".
    input:
      owner: { type: string, description: The user or organisation. }
      repo: { type: string, description: The name of the repository. }
    # One template: http, graphql, sql, command or workflow. Each {{slot}} is encoded for its place.
    http:
      url: https://api.github.com/repos/{{owner}}/{{repo}}/releases/latest
      headers:
        Accept: application/vnd.github+json
      # To sign in, run "MCP Toolgate: Set Secret" and name the secret here.
      # secret: github
      select: $['tag_name', 'published_at', 'html_url']
`;
}
