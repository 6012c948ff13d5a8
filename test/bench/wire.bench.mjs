// CPU time of one message's way through the bus's parts, each against what could take its place.
import { execFileSync } from 'node:child_process';
import { createFileRegistry, fromBinary, fromJson, toJson } from '@bufbuild/protobuf';
import { FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { Handles, NatsTransport, readRequest } from '../../dist/libs/bus/src/index.js';
import { decode, Tools } from '../../dist/libs/contracts/src/index.js';

const ROUNDS = 8;
const ROUND_SIZE = 3_000;

const context = { agent_id: 'coder', user_id: 'u1', session_key: 'chat-1' };
const call = { tool: 'read_file', args: { path: 'notes/today.md', limit: 200 }, context };
const result = decode(Tools.call.reply, { state: 'finished', for_llm: 'A line.\n'.repeat(100) });

async function compare(work, contestants) {
  const bestUs = {};
  for (let round = 0; round < ROUNDS; round += 1) {
    for (const [name, pass] of Object.entries(contestants)) {
      const before = process.cpuUsage();
      for (let done = 0; done < ROUND_SIZE; done += 1) await pass();
      const { user, system } = process.cpuUsage(before);
      bestUs[name] = Math.min(bestUs[name] ?? Infinity, (user + system) / ROUND_SIZE);
    }
  }
  const figures = Object.entries(bestUs).map(([name, us]) => `${us.toFixed(2)} µs ${name}`);
  console.log(`${work}: ${figures.join(', ')}`);
}

class Calls {
  async call() {
    return result;
  }
}
Handles(Tools.call)(Calls.prototype, 'call', { value: Reflect.get(Calls.prototype, 'call') });
Controller()(Calls);
class Root {}
Module({ controllers: [Calls] })(Root);
let answer;
const responder = { answer: (_subject, handler) => (answer = handler), announce() {} };
const strategy = new NatsTransport({}, responder);
await (await NestFactory.createMicroservice(Root, { strategy, logger: ['error'] })).listen();
const envelope = { body: Buffer.from(JSON.stringify(call)) };
const calls = new Calls();
await compare('Handing a request to its handler', {
  directly: () => calls.call(readRequest(Tools.call, envelope)),
  'through Nest': () => answer(envelope),
});

const image = execFileSync('node_modules/.bin/buf', ['build', '--as-file-descriptor-set', '-o-']);
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, image));
const { input, output } = registry.getService('toolplane.v1.ToolsService').method.call;
const resultMessage = fromJson(output, result);
await compare('Reading a call and writing its result', {
  'with our types': () => [decode(Tools.call.request, call), JSON.stringify(result)],
  'with protobuf-es': () => [
    fromJson(input, call, { ignoreUnknownFields: true }),
    JSON.stringify(
      toJson(output, resultMessage, { useProtoFieldName: true, alwaysEmitImplicit: true }),
    ),
  ],
});
