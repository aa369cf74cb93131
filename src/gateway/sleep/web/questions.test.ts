import { expect, test } from '@jest/globals';
import { sleep } from '../../../kube/clock.js';
import { MOST_CLIENTS, type Question } from '../../../protocol/web-activator.js';
import { Questions } from './questions.js';

const FOREVER = new AbortController().signal;

function given() {
  const published: Question[] = [];
  const questions = new Questions(async (question) => void published.push(question));
  const answer = async (turn: number, refusal?: string) => {
    while (!published[turn]) await sleep(10);
    const { id, clients } = published[turn];
    const verdicts = refusal ? clients.split(' ').map((client) => [client, { refusal }]) : [];
    questions.take({ id, verdicts: Object.fromEntries(verdicts) });
  };
  return { questions, published, answer };
}

test('a connection takes no verdict that was asked for before it came', async () => {
  const { questions, answer } = given();
  const verdicts = [questions.ask('10.0.0.1', FOREVER), questions.ask('10.0.0.1', FOREVER)];
  await answer(0, 'first');
  await answer(1, 'second');
  expect(await Promise.all(verdicts)).toEqual([{ refusal: 'first' }, { refusal: 'second' }]);
});

test('a late answer is void once the question has been asked again', async () => {
  const { questions, answer } = given();
  const verdicts = [questions.ask('10.0.0.1', FOREVER), questions.ask('10.0.0.2', FOREVER)];
  await answer(0);
  await answer(1);
  await answer(0, 'late');
  await answer(1, 'current');
  expect(await Promise.all(verdicts)).toEqual([{ refusal: 'current' }, { refusal: 'current' }]);
});

test('clients that do not fit in a question get the next', async () => {
  const { questions, published, answer } = given();
  const verdicts = Array.from({ length: MOST_CLIENTS + 3 }, (_, index) => questions.ask(`10.0.0.${index}`, FOREVER));
  for (const turn of [0, 1, 2]) await answer(turn, 'no');
  await Promise.all(verdicts);
  expect(published.map(({ clients }) => clients.split(' ').length)).toEqual([1, MOST_CLIENTS, 2]);
});

test('a client that leaves at once has still asked', async () => {
  const { questions, published } = given();
  expect(await questions.ask('10.0.0.1', AbortSignal.abort())).toBeUndefined();
  expect(published).toMatchObject([{ clients: '10.0.0.1' }]);
});
