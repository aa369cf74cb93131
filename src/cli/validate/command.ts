import { Command } from 'commander';
import { type Format, formatOption, printData, terminalOf } from '../output.js';

interface Flags {
  readonly filename: readonly string[];
  readonly recursive?: boolean;
  readonly output?: Format;
}

export function validateCommand(): Command {
  return new Command('validate')
    .description("check manifests against this provider's schemas, offline")
    .requiredOption(
      '-f, --filename <file>',
      'a YAML or JSON file, a directory, or - for standard input; may be repeated',
      (path: string, earlier: readonly string[] | undefined) => [...(earlier ?? []), path],
    )
    .option('-R, --recursive', 'also read the subdirectories of a directory')
    .addOption(formatOption())
    .action(async ({ filename, recursive = false, output }: Flags) => {
      // Loaded here, so that no other command pays for CEL.
      const { reportText, validateFiles } = await import('./report.js');
      const report = await validateFiles(filename, recursive);
      const terminal = terminalOf(process.stdout);
      if (output) printData(output, report);
      else terminal.write(reportText(report, terminal.paint));
      if (!report.valid) process.exitCode = 1;
    });
}
