// Two instances write while a user edits, OneNote lags and fails, processes are killed and the clock jumps. Every write
// adds a word of its own, so a word that is missing was lost, and one that shows twice was doubled.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { DAY, HOUR, MINUTE, SECOND } from '../../lib/simulator/clock.ts';
import { inkOf } from '../support/accounts.ts';
import { openWorld } from '../support/world.ts';

const INK = inkOf('i');
const WAITS = [2, 5, 15, 40, 80, 100, 125, 700].map((seconds) => seconds * SECOND);
const JUMPS = [3 * MINUTE, HOUR, 8 * HOUR, -3 * MINUTE, -HOUR, -DAY];

const oneOf = (list, pick) => list[pick % list.length];
const count = (text, word) => text.split(word).length - 1;

function build(account) {
  const notebook = account.addNotebook('Book');
  const sections = ['A', 'B', 'C'].map((name) => account.addSection(notebook, name));
  const notes = ['Twin', 'Twin', 'Other'].map((title, at) => {
    const picture = at === 2 ? `<img src="${account.addResource(Buffer.from('pixels'), 'image/png')}" />` : '';
    const html = `<p>note${at}z</p><p>plain</p>${picture}`;
    const page = account.addPage(sections[0], { title, html, ink: at === 0 ? INK : undefined });
    return { anchor: `note${at}z`, id: page.id, words: [] };
  });
  return { sections, notes };
}

class Model {
  /** Calls that failed or were never answered, which their caller will repeat. */
  unanswered = [];
  userEdits = [];
  userDeletions = [];
  aheadMs = 0;
  #serial = 0;

  static async open(quirks) {
    const model = new Model();
    model.world = await openWorld({ build, slow: true, quirks, env: { MIRROR_MAX_AGE_SECONDS: '0' } });
    model.notes = model.world.notes;
    model.world.clock.advance(10 * MINUTE);
    model.instances = [await model.start(), await model.start()];
    return model;
  }

  /** A dead instance has no store, and a clock so late that it sends nothing more. */
  async start() {
    const { clock } = this.world;
    const life = { isOver: false, putsLeft: Infinity };
    const instance = await this.world.another(
      {},
      {
        now: () => clock.now() + this.aheadMs + (life.isOver ? 1000 * DAY : 0),
        sleep: (ms) => clock.sleep(life.isOver ? 0 : ms),
      },
    );
    const { documents, outage } = instance.runtime;
    const { put } = documents;
    function kill() {
      life.isOver = true;
      Object.assign(outage, { documents: true, blobs: true });
    }
    documents.put = (...args) => {
      if (life.putsLeft-- === 0) kill();
      return put(...args);
    };
    return { ...instance, life, kill };
  }

  async restartTheDead() {
    for (const [at, { life }] of this.instances.entries()) {
      life.putsLeft = Infinity;
      if (!life.isOver) continue;
      // Its place in the request ledger is held for half a minute.
      this.world.clock.advance(31 * SECOND);
      this.instances[at] = await this.start();
    }
  }

  newWord = () => `word${this.#serial++}z`;

  pagesOf = (note) => this.world.account.pages().filter((page) => page.body.includes(note.anchor));

  /** The page that a caller who searches for the note would find. */
  pageOf = (note) => this.world.account.page(note.id) ?? this.pagesOf(note).at(-1);

  async perform(instance, write) {
    // Nobody goes on repeating a move after asking for another of the same page.
    if (write.isMove && (write.note.lastMove ?? write) !== write && write.wasTried) return;
    if (write.isMove) write.note.lastMove = write;
    write.wasTried = true;
    const result = await instance.attempt(...write.request());
    if (process.env.TRACE) console.log(this.world.clock.now() % DAY, write.request(), result.blocks[0]);
    if (instance.life.isOver) return void this.unanswered.push(write);
    assert.notEqual(result.error, 'internal', JSON.stringify(instance.runtime.logs.at(-1)));
    const newId = /its id is now (\S+)\./.exec(result.message ?? '')?.[1];
    if (newId && write.note) write.note.id = newId;
    if (!result.isError) write.acknowledge?.(result);
    else if (!/already in|both stay|in other words|Compare them/.test(result.message)) this.unanswered.push(write);
  }

  type(pick, lagMs) {
    const note = oneOf(this.notes, pick);
    const page = oneOf(this.pagesOf(note), pick >> 2);
    const word = this.newWord();
    const end = page.body.lastIndexOf('</div>');
    const html = `${page.body.slice(0, end)}<p>${word}</p>${page.body.slice(end)}`;
    this.world.account.editPage(page, { html }, { lagMs });
    this.userEdits.push({ note, word, pageId: page.id, showsAt: this.world.clock.now() + lagMs });
    if (process.env.TRACE) console.log(this.world.clock.now() % DAY, this.userEdits.at(-1));
  }

  /** A user who sees a page twice deletes one of the two, if the other has all of its words. */
  deleteSpareCopy(pick) {
    const hasAllOf = (page, other) => (page.body.match(/word\d+z/g) ?? []).every((word) => other.body.includes(word));
    const spare = this.notes
      .map(this.pagesOf)
      .flatMap((pages) => pages.filter((page) => pages.some((other) => other !== page && hasAllOf(page, other))));
    if (spare.length === 0) return;
    const page = oneOf(spare, pick);
    this.userDeletions.push({ pageId: page.id, body: page.body });
    this.world.account.deletePage(page);
    if (process.env.TRACE) console.log(this.world.clock.now() % DAY, 'The user deletes', page.id);
  }
}

const adding = (tool, argsFor) => (model, note) => {
  const word = model.newWord();
  const request = () => [tool, { pageId: model.pageOf(note).id, ...argsFor(word, note) }];
  return { note, request, acknowledge: () => note.words.push(word) };
};

const moving = (note, request) => ({
  note,
  request,
  isMove: true,
  acknowledge: ({ id }) => Object.assign(note, { id }),
});

const WRITES = {
  append: adding('append_to_page', (word) => ({ markdown: word })),
  prepend: adding('append_to_page', (word) => ({ markdown: word, position: 'start' })),
  edit: adding('edit_page', (word, { anchor }) => ({ edits: [{ oldText: anchor, newText: `${anchor} ${word}` }] })),
  rename: (model, note, pick) => ({
    note,
    request: () => ['update_page_title', { pageId: model.pageOf(note).id, newTitle: oneOf(['Twin', 'New'], pick) }],
  }),
  create(model, _note, pick) {
    const anchor = model.newWord();
    const args = { sectionId: oneOf(model.world.sections, pick).id, title: 'Twin', markdown: anchor };
    return {
      request: () => ['create_page', args],
      acknowledge: ({ id }) => model.notes.push({ anchor, id, words: [] }),
    };
  },
  move: (model, note, pick) =>
    moving(note, () => [
      'move_page',
      { pageId: model.pageOf(note).id, sectionId: oneOf(model.world.sections, pick).id },
    ]),
  delete: (model, note) =>
    moving(note, () => ['delete_page', { pageId: model.pageOf(note).id, title: model.pageOf(note).title }]),
  file(model, _note, pick) {
    const sectionId = oneOf(model.world.sections, pick).id;
    const moves = model.notes.map((note) => ({ pageId: model.pageOf(note).id, sectionId }));
    return { request: () => ['move_pages', { moves }] };
  },
};

const FAULTS = [
  { status: 503 },
  { status: 504, applied: true },
  { cut: 'before' },
  { cut: 'before', applied: true },
  { status: 429 },
];

const newWrite = (model, kind, pick) => WRITES[kind](model, oneOf(model.notes, pick), pick >> 3);

function inWrites({ world }, fault) {
  for (const method of ['POST', 'PATCH', 'DELETE']) world.simulator.inject({ ...fault, method });
}

/** Each takes the model, the instance to use, a kind of write and a number to choose by. */
const STEPS = {
  write: (model, instance, kind, pick) => model.perform(instance, newWrite(model, kind, pick)),
  race(model, _instance, kind, pick) {
    const writes = [kind, oneOf(Object.keys(WRITES), pick >> 5)].map((each) => newWrite(model, each, pick));
    return Promise.all(writes.map((write, at) => model.perform(model.instances[at], write)));
  },
  faultyWrite(model, instance, kind, pick) {
    inWrites(model, oneOf(FAULTS, pick >> 5));
    if (pick % 7 === 0) model.world.simulator.inject({ method: 'GET', status: 503, skip: pick % 5, times: 6 });
    return STEPS.write(model, instance, kind, pick);
  },
  killedInFlight(model, instance, kind, pick) {
    inWrites(model, { cut: 'before', applied: pick % 5 > 1, after: instance.kill });
    return STEPS.write(model, instance, kind, pick);
  },
  killedBetweenSteps(model, instance, kind, pick) {
    instance.life.putsLeft = (pick >> 3) % (['move', 'delete', 'file'].includes(kind) ? 50 : 12);
    return STEPS.write(model, instance, kind, pick);
  },
  typeDuringCopy(model, instance, _kind, pick) {
    const type = () => model.type(pick, model.world.simulator.quirks.appLagMs);
    model.world.simulator.inject({ path: 'copyToSection', [pick % 5 > 1 ? 'before' : 'after']: type });
    return STEPS.write(model, instance, 'move', pick);
  },
  async repeat(model, instance) {
    const write = model.unanswered.shift();
    if (write) await model.perform(instance, write);
  },
  type: (model, _instance, _kind, pick) => model.type(pick, (model.world.simulator.quirks.appLagMs * (pick % 5)) / 4),
  tidy: (model, _instance, _kind, pick) => model.deleteSpareCopy(pick),
  wait: (model, _instance, _kind, pick) => model.world.clock.advance(oneOf(WAITS, pick)),
  jump(model, _instance, _kind, pick) {
    model.aheadMs += oneOf(JUMPS, pick);
  },
  async sync(_model, instance, _kind, pick) {
    if (pick % 4 === 0) instance.life.putsLeft = (pick >> 2) % 20;
    await instance.sync({}).catch((error) => assert.ok(instance.life.isOver || error.kind, error));
  },
};

async function finishEverything(model) {
  const [instance] = model.instances;
  for (let round = 0; round < 12; round++) {
    model.world.clock.advance(round < 3 ? 130 * SECOND : 5 * HOUR);
    await instance.sync();
    for (const write of model.unanswered.splice(0)) await model.perform(instance, write);
    if (model.unanswered.length === 0 && !(await instance.call('get_status')).moves?.queued) return;
  }
  assert.fail(`Never finished: ${JSON.stringify(model.unanswered.map((write) => write.request()))}`);
}

/** The window that Graph leaves open: the page was deleted while neither its content nor its section's stamp showed the edit. */
function fellInWindow({ world: { simulator } }, { pageId, showsAt }) {
  const deletion = simulator.requests.findLast(({ method, path }) => method === 'DELETE' && path.endsWith(pageId));
  return simulator.quirks.sectionStampMoves === 'with-content' && deletion?.at < showsAt;
}

async function assertNothingLostOrDoubled(model) {
  const failedMoves = (await model.instances[0].call('get_status')).moves?.failed ?? [];
  const isSomewhere = (note, word) => model.pagesOf(note).some((page) => page.body.includes(word));
  const { account } = model.world;
  for (const page of account.pages()) {
    for (const word of page.body.match(/word\d+z/g) ?? []) assert.equal(count(page.body, word), 1, `${word} doubled`);
    if (page.body.includes('note0z')) assert.equal(page.ink, INK);
    if (page.body.includes('note2z')) assert.match(page.body, /<img/);
  }
  for (const note of model.notes) {
    for (const word of [note.anchor, ...note.words]) assert.ok(isSomewhere(note, word), `${word} lost`);
    const edits = model.userEdits.filter((edit) => edit.note === note);
    for (const edit of edits)
      assert.ok(isSomewhere(note, edit.word) || fellInWindow(model, edit), `typed ${edit.word} lost`);
    // Only the user may leave both an original and its copy: by an edit, or by a deletion that breaks off a move.
    const brokenOff = model.userDeletions.filter(
      ({ pageId, body }) => body.includes(note.anchor) && failedMoves.some((move) => move.pageId === pageId),
    );
    assert.ok(model.pagesOf(note).length <= 1 + edits.length + brokenOff.length, `${note.anchor} doubled`);
  }
}

async function assertListingsAreWhole({ world, instances: [instance] }) {
  for (const { id, pages } of world.account.sections()) {
    const list = () => instance.call('list_pages', { sectionId: id });
    let listing = await list();
    // A new page that the user deleted stays listed, with that warning, until it has settled.
    if (/may have been deleted/.test(listing.reason ?? '')) {
      world.clock.advance(5 * MINUTE);
      listing = await list();
    }
    assert.deepEqual(listing.pages.map((page) => page.id).sort(), pages.map((page) => page.id).sort());
  }
}

async function trace({ world, instances }) {
  for (const { at, method, path, status } of world.simulator.requests) {
    if (method !== 'GET') console.log(at % DAY, [method, path, status]);
  }
  for (const { id, section, body } of world.account.pages()) console.log([id, section.name, body.match(/\w+\dz/g)]);
  console.log((await instances[0].call('get_status')).moves);
}

test('under lags, faults, kills, races and clock jumps, no write is lost or doubled', async () => {
  const lag = fc.constantFrom(0, 4 * SECOND, 15 * SECOND, 90 * SECOND);
  const quirks = fc.record({
    contentLagMs: lag,
    appLagMs: lag,
    resourceLagMs: lag,
    newPageHiddenMs: fc.constantFrom(0, 10 * SECOND, MINUTE),
    copyMs: fc.constantFrom(0, 1500, 50 * SECOND),
    sectionStampMoves: fc.constantFrom('before-content', 'with-content'),
    copies: fc.constantFrom('faithful', 'faithful', 'faithful', 'fail-but-land'),
    firstDeleteFails: fc.boolean(),
    untouchedIdsSurvive: fc.boolean(),
  });
  const step = fc.tuple(
    fc.constantFrom(...Object.keys(STEPS), 'faultyWrite', 'repeat', 'repeat', 'wait'),
    fc.nat(1),
    fc.constantFrom(...Object.keys(WRITES), 'move'),
    fc.nat(9999),
  );
  const steps = fc.array(step, { minLength: 1, maxLength: 24, size: 'max' });
  const property = fc.asyncProperty(quirks, steps, async (chosen, chosenSteps) => {
    const model = await Model.open(chosen);
    try {
      for (const [name, instance, kind, pick] of chosenSteps) {
        await STEPS[name](model, model.instances[instance], kind, pick);
        model.world.simulator.clearFaults();
        await model.restartTheDead();
      }
      await finishEverything(model);
      if (process.env.TRACE) await trace(model);
      await assertNothingLostOrDoubled(model);
      await assertListingsAreWhole(model);
    } finally {
      await model.world.close();
    }
  });
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 20270104),
    numRuns: Number(process.env.RUNS ?? 6),
    endOnFailure: !process.env.SHRINK,
    examples: JSON.parse(process.env.EXAMPLES ?? '[]'),
    unbiased: true,
  });
});
