import type { Disposable } from 'vscode';
import { memoryDocuments } from './documents.ts';
import { REPORT_LANGUAGE, type Report, renderReport } from './report.ts';

const SCHEME = 'toolgate-report';

export interface ReportTabs extends Disposable {
  show(report: Report): Promise<void>;
}

export function reportTabs(): ReportTabs {
  const documents = memoryDocuments(SCHEME);
  return {
    async show(report) {
      const { name, key } = report;
      await documents.show({ name, key, language: REPORT_LANGUAGE, text: renderReport(report) });
    },
    dispose: () => void documents.dispose(),
  };
}
