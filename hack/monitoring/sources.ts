import { readFileSync } from 'node:fs';
import { parse } from 'yaml';

interface Alert {
  readonly alert: string;
  readonly expr: string;
  readonly annotations: Readonly<Record<string, string>>;
}

interface Dashboard {
  readonly templating: { list: { type: string; query: string }[] };
  readonly panels: { title: string; targets: { expr: string; legendFormat?: string }[] }[];
}

export interface Query {
  readonly title: string;
  readonly expr: string;
  /** A legend or an annotation, which quotes labels of the result. */
  readonly caption: string;
}

const read = (name: string): string => readFileSync(`config/monitoring/${name}`, 'utf8');

/** A PrometheusRule's spec is a rule file. */
export const ruleFile = (): { groups: { rules: Alert[] }[] } => parse(read('alerts.yaml')).spec;

export function alertQueries(): Query[] {
  return ruleFile()
    .groups.flatMap(({ rules }) => rules)
    .map(({ alert, expr, annotations }) => ({ title: alert, expr, caption: Object.values(annotations).join(' ') }));
}

/** The queries of the panels and the variables, as plain PromQL. */
export function dashboardQueries(): Query[] {
  const { panels, templating }: Dashboard = JSON.parse(read('dashboard.json'));
  const ofPanels = panels.flatMap(({ title, targets }) =>
    targets.map(({ expr, legendFormat = '' }) => ({
      title,
      expr: expr.replaceAll('$__rate_interval', '5m'),
      caption: legendFormat,
    })),
  );
  const ofVariables = templating.list
    .filter(({ type }) => type === 'query')
    .map(({ query }) => ({
      title: query,
      expr: query.replace(/^label_values\((.*), (\w+)\)$/, 'count by ($2) ($1)'),
      caption: '',
    }));
  return [...ofPanels, ...ofVariables];
}
