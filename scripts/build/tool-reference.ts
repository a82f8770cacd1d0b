// `npm run docs` writes docs/tools.md from the tools themselves. A test fails when the two differ.
import { writeFileSync } from 'node:fs';
import { z } from 'zod';
import { listed, TOOLS, type Tool } from '../../lib/tools/catalogue.ts';

const INTRODUCTION = `# Tools

<!-- Written by \`npm run docs\`. Change the tools, not this file. -->

[Results](results.md) describes what they all share: freshness, paging, names, dates and errors. Optional arguments end in \`?\`.`;

const propertySchema = z.object({
  type: z.string(),
  enum: z.array(z.string()).optional(),
  description: z.string().default(''),
});

function effectOf({ access, stores, annotations }: Tool): string {
  if (access === 'read') return stores ? 'Writes to our own store' : 'Read-only';
  return annotations.destructiveHint ? 'Changes OneNote' : 'Adds to OneNote';
}

function section(tool: Tool): string {
  const { properties = {}, required = [] } = listed(tool).inputSchema;
  const rows = Object.entries(properties).map(([name, schema]) => {
    const { type, enum: choices, description } = propertySchema.parse(schema);
    return `| \`${name}${required.includes(name) ? '' : '?'}\` | ${choices?.map((choice) => `\`${choice}\``).join(', ') ?? type} | ${description} |`;
  });
  const table = rows.length > 0 ? ['', '| Argument | Type | Note |', '|---|---|---|', ...rows] : [];
  return [
    `## \`${tool.name}\``,
    '',
    `*${effectOf(tool)}.* ${tool.description.replace(/[<*]/g, '\\$&')}`,
    ...table,
  ].join('\n');
}

export const toolReference = (): string => `${[INTRODUCTION, ...TOOLS.map(section)].join('\n\n')}\n`;

if (import.meta.main) writeFileSync(new URL('../../docs/tools.md', import.meta.url), toolReference());
