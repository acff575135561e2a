import type { ToolListing } from '../../contract/messages.ts';
import { dotted } from '../../contract/text.ts';
import { asJson, factsOf, type Report } from './report.ts';

export function schemaReport(tool: ToolListing): Report {
  return {
    name: `${tool.name} schema`,
    heading: dotted(tool.name, tool.title),
    facts: factsOf(tool.annotations),
    sections: [
      { title: 'Description', content: tool.description },
      { title: 'Input schema', content: asJson(tool.inputSchema) },
      { title: 'Output schema', content: asJson(tool.outputSchema) },
    ],
  };
}
