// Prometheus' text format, as a kubelet writes it. Label values stay escaped, since they are only compared and copied.

export type Labels = Readonly<Record<string, string>>;

export interface Sample {
  readonly name: string;
  readonly labels: Labels;
  readonly value: string;
  /** In milliseconds. */
  readonly time?: string;
}

const SAMPLE = /^([a-zA-Z_:][\w:]*)(?:\{(.*)\})? (\S+)(?: (-?\d+))?$/s;
const LABEL = /([a-zA-Z_]\w*)="([^"\\]*(?:\\.[^"\\]*)*)"(?:,|$)/sy;
const HEADER = /^# (?:HELP|TYPE) (\S+)/;

export function parseSample(line: string): Sample | undefined {
  const [, name, text = '', value, time] = SAMPLE.exec(line) ?? [];
  if (!name || !value) return undefined;
  const labels: Record<string, string> = {};
  for (LABEL.lastIndex = 0; LABEL.lastIndex < text.length; ) {
    const [, key, escaped = ''] = LABEL.exec(text) ?? [];
    if (!key) return undefined;
    labels[key] = escaped;
  }
  return { name, labels, value, time };
}

export function formatSample({ name, labels, value, time }: Sample): string {
  const pairs = Object.entries(labels).map(([key, text]) => `${key}="${text}"`);
  return `${name}${pairs.length > 0 ? `{${pairs.join(',')}}` : ''} ${value}${time ? ` ${time}` : ''}\n`;
}

/** The name of a metric, and its HELP and TYPE lines. */
export interface Family {
  readonly name: string;
  readonly header: string;
}

export function family(name: string, type: 'counter' | 'gauge', help: string): Family {
  return { name, header: `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n` };
}

/** Returns a function to call with each line in turn. It gives the sample on that line, with its family. */
export function sampleReader(): (line: string) => { family: Family; sample: Sample } | undefined {
  let current: Family = { name: '', header: '' };
  return (line) => {
    const name = HEADER.exec(line)?.[1];
    if (name) current = { name, header: `${name === current.name ? current.header : ''}${line}\n` };
    const sample = name ? undefined : parseSample(line);
    return sample && { family: current, sample };
  };
}

/** Samples from any number of sources. The format needs each family's together, under one header. */
export class Exposition {
  readonly #families = new Map<string, string[]>();

  add({ name, header }: Family, sample: Sample): void {
    const lines = this.#families.get(name) ?? [header];
    this.#families.set(name, lines);
    lines.push(formatSample(sample));
  }

  set(of: Family, value: number, labels: Labels = {}, time?: number): void {
    this.add(of, { name: of.name, labels, value: String(value), time: time?.toString() });
  }

  text(): string {
    return [...this.#families.values()].flat().join('');
  }
}
