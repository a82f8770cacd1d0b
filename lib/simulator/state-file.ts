import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { replaceFile } from '../platform/local/replace.ts';
import type { Account, AccountState } from './account.ts';
import { bodyOf } from './model.ts';

const FORMAT = 1;

/** Keeps an account in a file that several processes share. Nothing is written until something changes. */
export class StateFile {
  readonly #path: string;
  readonly #account: Account;
  #seen: string | undefined;
  #savedSerial: number;

  constructor(path: string, account: Account) {
    this.#path = path;
    this.#account = account;
    this.#savedSerial = account.state.serial;
    this.reload();
  }

  reload(): void {
    const version = this.#version();
    if (version === undefined || version === this.#seen) return;
    this.#account.state = this.#read();
    this.#savedSerial = this.#account.state.serial;
    this.#seen = version;
  }

  save(): void {
    const { state } = this.#account;
    if (state.serial === this.#savedSerial) return;
    for (const page of this.#account.pages()) page.body = bodyOf(page);
    const draft = `${this.#path}.${process.pid}`;
    mkdirSync(dirname(draft), { recursive: true, mode: 0o700 });
    writeFileSync(draft, serialize({ format: FORMAT, state }), { mode: 0o600 });
    this.#seen = this.#version(draft);
    replaceFile(draft, this.#path);
    this.#savedSerial = state.serial;
  }

  #version(path = this.#path): string | undefined {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats && `${stats.ino} ${stats.mtimeMs} ${stats.size}`;
  }

  #read(): AccountState {
    try {
      const { format, state } = deserialize(readFileSync(this.#path));
      if (format !== FORMAT) throw new Error(`Unknown format ${format}`);
      return state;
    } catch (cause) {
      throw new Error(`The simulated account in ${this.#path} cannot be read. Delete that file to start afresh.`, {
        cause,
      });
    }
  }
}
