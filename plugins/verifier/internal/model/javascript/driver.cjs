// Calls one bundled function on each input, and leaves numbered records and an end marker beside itself.
'use strict';

const { createHash } = require('node:crypto');
const fs = require('node:fs');
const path = require('node:path');
const { types } = require('node:util');
const vm = require('node:vm');

/**
 * @typedef {object} Program
 * @property {{path: string, sha256: string}[]} files
 * @property {() => [Function, unknown?]} load Loads the code afresh, and returns the function and its receiver.
 */

/**
 * @typedef {object} Inputs
 * @property {number[]} outputs Positions of the arguments that are output memory.
 * @property {(() => unknown[])[]} calls
 */

/** @param {string} name */
const beside = (name) => path.join(__dirname, name);

/** @param {string} text */
const digest = (text) => createHash('sha256').update(text).digest('hex');

/** @param {string} text */
function quote(text) {
  const escaped = text.replace(/[^ !#-[\]-~]/g, (unit) => {
    if (unit === '"' || unit === '\\') return `\\${unit}`;
    return unit === '\n' ? '\\n' : `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  });
  return `"${escaped}"`;
}

/**
 * Writes a value as the model does.
 * @param {unknown} value
 * @param {object[]} [around]
 * @returns {string}
 */
function spell(value, around = []) {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function' || typeof value === 'symbol') return `<${typeof value}>`;
  if (value === null || typeof value !== 'object') return Object.is(value, -0) ? '-0' : String(value);
  if (around.includes(value)) return `<cycle ${around.indexOf(value)}>`;
  return spellObject(value, (part) => spell(part, [...around, value]));
}

/**
 * @param {any} object
 * @param {(part: unknown) => string} inner
 */
function spellObject(object, inner) {
  const keys = new Set(Object.getOwnPropertyNames(object));
  const prototype = Object.getPrototypeOf(object);
  const className = String(prototype?.constructor?.name);
  const fields = (names = [...keys]) => {
    const hidden = (/** @type {string} */ key) => (Object.prototype.propertyIsEnumerable.call(object, key) ? '' : '<hidden> ');
    return `{${names.map((key) => `${hidden(key)}${quote(key)}: ${inner(object[key])}`).join(', ')}}`;
  };
  const elements = () => {
    keys.delete('length');
    return Array.from({ length: object.length }, (_, i) => (keys.delete(String(i)) ? inner(object[i]) : '<hole>')).join(', ');
  };

  let head;
  if (types.isNativeError(object)) {
    for (const key of ['stack', 'message', 'name']) keys.delete(key);
    head = `${className.replace(/^_+|\d+$/g, '')}(${inner(object.name)}, ${inner(object.message)})`;
  } else if (Array.isArray(object)) {
    head = `[${elements()}]`;
  } else if (types.isTypedArray(object)) {
    head = `${className}.of(${elements()})`;
  } else if (types.isMap(object) || types.isSet(object)) {
    head = `new ${className}([${[...object].map(inner).join(', ')}])`;
  } else if (types.isRegExp(object)) {
    head = `RegExp(${quote(object.source)}, ${quote(object.flags)})`;
  } else if (prototype === null) {
    return `<no prototype> ${fields()}`;
  } else {
    return prototype === Object.prototype ? fields() : `<instance of ${className}>`;
  }
  return keys.size > 0 ? `${head} with ${fields([...keys].sort())}` : head;
}

/**
 * @param {Program} program
 * @param {unknown[]} values
 * @param {number[]} outputs
 */
function observe(program, values, outputs) {
  const [subject, receiver] = program.load();
  let result;
  let threw = false;
  try {
    result = Reflect.apply(subject, receiver, values);
  } catch (error) {
    result = error;
    threw = true;
  }
  return { threw, value: spell(result), memory: outputs.map((position) => spell(values[position])) };
}

function main() {
  const text = fs.readFileSync(beside('program.js'), 'utf8');
  /** @type {Program} */
  const program = vm.runInThisContext(text);
  /** @type {Inputs} */
  const inputs = vm.runInThisContext(fs.readFileSync(beside('inputs.js'), 'utf8'));
  const body = Function.prototype.toString.call(program.load()[0]);

  const records = fs.openSync(beside('records.jsonl'), 'w');
  inputs.calls.forEach((makeValues, number) => {
    fs.writeSync(records, `${JSON.stringify({ number, ...observe(program, makeValues(), inputs.outputs) })}\n`);
  });
  const end = {
    records: inputs.calls.length,
    runtime: `node ${process.version}`,
    program: digest(text),
    body: digest(body),
    files: program.files,
  };
  fs.writeFileSync(beside('end.json'), JSON.stringify(end));
}

main();
