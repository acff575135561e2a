import type { Disposable } from 'vscode';
import { memoryDocuments } from './documents.ts';
import { type Report, renderReport } from './report.ts';

/** Both the URI scheme and, as in `contributes.languages`, the language. */
const REPORT = 'toolgate-report';

export interface ReportTabs extends Disposable {
  show(report: Report): Promise<void>;
}

export function reportTabs(): ReportTabs {
  const documents = memoryDocuments(REPORT);
  return {
    async show(report) {
      const { name, key } = report;
      await documents.show({ name, key, language: REPORT, text: renderReport(report) });
    },
    dispose: () => void documents.dispose(),
  };
}
