// Asks hopstage, and waits for the answer. module_channels.hpp describes the other end.
"use strict";

// Taken now, as tests may replace them.
const { openSync, readSync, writeSync, closeSync, constants } = require("node:fs");
const { Buffer } = require("node:buffer");

/** @type {{requests: number, replies: number} | null | undefined} null once hopstage has ended */
let channel;
const start = Buffer.allocUnsafeSlow(1 << 16);

/** @param {number} file @param {Buffer} bytes @param {number} filled @param {number} least */
function fill(file, bytes, filled, least) {
  while (filled < least) {
    try {
      const count = readSync(file, bytes, filled, bytes.length - filled, null);
      if (count === 0) throw Object.assign(new Error("hopstage has ended"), { code: "EPIPE" });
      filled += count;
    } catch (error) {
      if (/** @type {any} */ (error).code !== "EINTR") throw error;
    }
  }
  return filled;
}

/** @param {string} folder */
function connect(folder) {
  // This fails at once, where the others would wait, if hopstage was killed.
  const door = openSync(`${folder}/door`, constants.O_WRONLY | constants.O_NONBLOCK);
  const tickets = openSync(`${folder}/tickets`, "r");
  writeSync(door, "+");
  const ticket = Buffer.alloc(4);
  fill(tickets, ticket, 0, 4);
  closeSync(door);
  closeSync(tickets);
  const stem = `${folder}/${ticket.readUInt32LE()}`;
  return { requests: openSync(`${stem}.in`, constants.O_WRONLY), replies: openSync(`${stem}.out`, "r") };
}

/**
 * @param {string} folder @param {string} verb @param {string} path
 * @returns {string} empty for no answer, as in a process that has outlived the command
 */
function ask(folder, verb, path, text = "") {
  if (channel === null) return "";
  const request = Buffer.from(`SIZE${verb}\0${path}\0${text}`);
  request.writeUInt32LE(request.length - 4);
  try {
    channel ??= connect(folder);
    for (let sent = 0; sent < request.length; ) sent += writeSync(channel.requests, request, sent);
    const filled = fill(channel.replies, start, 0, 4);
    const end = 4 + start.readUInt32LE();
    const reply = end <= start.length ? start : Buffer.concat([start.subarray(0, filled)], end);
    fill(channel.replies, reply, filled, end);
    return reply.toString("utf8", 4, end);
  } catch (error) {
    // After half an exchange, as when the stack ran out, the next needs a new channel.
    const hasEnded = ["ENOENT", "ENXIO", "EPIPE"].includes(/** @type {any} */ (error).code);
    channel = hasEnded ? null : undefined;
    if (hasEnded) return "";
    throw error;
  }
}

module.exports = { ask };
